/* Times many small loops on the host, in child processes, so that one that faults does no harm. */
#ifndef TAKT_HOST_CALIBRATE_OPCODES_PROBE_H
#define TAKT_HOST_CALIBRATE_OPCODES_PROBE_H

#include "base/error.h"
#include "host/measure/quiet.h"

#include <glib.h>

enum {
    MAX_READINGS = 8
};

struct opcode_probe {
    const GByteArray *setup; /* may be NULL */
    GByteArray *body;        /* its own; must leave rbx alone */
    bool minds_sibling;      /* a chain hardly does, and so need not wait for a quiet core */
    unsigned parts;          /* of the body, which are alike */

    /* Of one part: the lowest that two readings agree on, or else not a number. */
    double cycles;
    unsigned agreeing; /* readings */
    unsigned attempts, reading_count;
    double readings[MAX_READINGS]; /* in order of size; each is from a child of its own */
    bool faults;
};

struct opcode_prober {
    struct quiet_level quiet;
    GPtrArray *probes;          /* all so far */
    double seconds_for_a_probe; /* in one child; more on a busy machine */
    /* Called between children. */
    void (*tick)(void *context);
    void *context;
};

void opcode_prober_init(struct opcode_prober *prober, unsigned core_width);
void opcode_prober_clear(struct opcode_prober *prober);

/* A probe with an empty body, which lives as long as the prober. */
struct opcode_probe *opcode_prober_add(struct opcode_prober *prober, const GByteArray *setup);

/* Goes on until each probe has so many readings that agree or faults, or g_get_monotonic_time
 * reaches the deadline. Fails only if no code can be run at all. */
bool opcode_prober_run(struct opcode_prober *prober, unsigned readings, int64_t deadline,
                       struct error *error);

#endif
