/* What limits a loop. Its stalls in the real run give the kind of cause. Where that lies within the
 * core, a steady-state simulation of its usual path names the chain or the ports. */
#ifndef TAKT_VIEWS_ANALYSIS_LOOP_LIMIT_H
#define TAKT_VIEWS_ANALYSIS_LOOP_LIMIT_H

#include "sim/steady_state/steady.h"
#include "views/analysis/loops.h"

/* L1 misses per iteration, below which they do not explain a loop's wait for memory. */
#define LOOP_RARE_MISSES 0.005

struct loop_limit {
    enum bottleneck bottleneck;
    bool is_simulated;   /* else the stalls alone chose it */
    double cycles;       /* of an iteration of the steady-state simulation */
    GPtrArray *culprits; /* rows: a simulated chain in order, or else the costliest first */
    uint32_t ports;      /* of a steady-state simulation, as timing_tables names them */
    const struct profile_row *blocking_store; /* of a store-forwarding stall, if it is known */
    bool chain_crosses_memory;
    bool fails_forwarding; /* that is most of its wait for memory, bottleneck or not */
    bool chases_pointers;  /* a load that waits for memory is on the loop's chain */
};

/* `may_simulate` says that the decoder has the CPU of the profile, whose run is `whole`. Free
 * `culprits` afterwards. */
struct loop_limit loop_limit_find(const struct code_tools *tools, const struct loop *loop,
                                  const struct profile_cpu *whole, bool may_simulate);

/* The instruction that is most to blame for one kind of stall. */
const struct profile_row *loop_culprit(const struct loop *loop, enum stall stall);

/* The stall that measures a bottleneck. */
enum stall bottleneck_stall(enum bottleneck bottleneck);

#endif
