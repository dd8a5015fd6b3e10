/* Infers an instruction's ports from how it slows down instructions whose ports are known. */
#ifndef TAKT_HOST_CALIBRATE_OPCODES_PORTS_H
#define TAKT_HOST_CALIBRATE_OPCODES_PORTS_H

#include "sim/decode/timing.h"

enum {
    MAX_MIXES = 12,
    MAX_INFERRED_UOPS = 6,
};

/* One copy of the instruction among blocking instructions, if any, and what they take together. */
struct port_mix {
    struct port_use blockers;
    double floor; /* the cycles that they would take with ports to spare */
    double cycles;
};

/* The cycles that these micro-ops need of their ports, shared out in the best way. */
double ports_cycles(const struct port_use *uses, unsigned count);

/* How far the uses of `timing` are from explaining the mixes: roughly, in misplaced micro-ops. */
double ports_misfit(const struct timing *timing, const struct port_mix *mixes, unsigned count);

/* The uses that explain the mixes best, each of them on the ports of one of the blockers. The rest
 * of the result is zero. */
struct timing ports_infer(const struct port_mix *mixes, unsigned count, unsigned max_uops);

#endif
