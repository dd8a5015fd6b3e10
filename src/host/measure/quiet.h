/* Learns what the width probe costs while no sibling thread shares the core.
 *
 * Quiet readings make a sharp peak. Above it lie those of a shared core, and below it a few whose
 * clock was misread, so the least reading will not do. */
#ifndef TAKT_HOST_MEASURE_QUIET_H
#define TAKT_HOST_MEASURE_QUIET_H

enum {
    QUIET_BINS = 1024
};

/* Starts zeroed, but for the width. */
struct quiet_level {
    /* The instructions that the core takes in a cycle, or 0 if unknown. Without it, a sibling that
     * never rests goes unnoticed. */
    unsigned core_width;
    unsigned counts[QUIET_BINS];
};

void quiet_learn(struct quiet_level *level, double cycles_per_nop);

/* The most cycles that a NOP takes on a quiet core; 0 until there are enough readings. */
double quiet_limit(const struct quiet_level *level);

#endif
