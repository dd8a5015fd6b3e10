/* The microbenchmarks. Each measures one mechanism, and sets the parameters that describe it. */
#ifndef TAKT_HOST_CALIBRATE_PROBE_H
#define TAKT_HOST_CALIBRATE_PROBE_H

#include "host/calibrate/lab.h"

enum {
    MAX_TARGETS = 6
};

struct target {
    size_t parameter;
    double min, max; /* what is plausible for any x86-64 core; `max` is never 0 */
    /* What the probe cannot resolve, as a fraction. A reading so near to the inherited value
     * confirms it, which keeps two calibrations alike. */
    double blur;
};

struct probe {
    const char *name;   /* the key of its source */
    const char *method; /* for the citation */
    void (*run)(struct lab *lab);
    struct target targets[MAX_TARGETS];
    bool is_shared; /* it measures what other cores use too, so its readings rightly scatter */
    bool needs_two_cores;
};

/* In the order in which they run, from the clock: each may use what those before it found, and
 * those that matter most come first, in case the time runs out. */
/* clang-format off */
#define PROBES(X) \
    X(clock) X(geometry) X(memory) X(l3) X(retention) X(width) X(load_latency) X(elimination) X(l2) \
    X(taken_branches) X(indirect) X(overrides) X(calls) X(rereads) X(directions) \
    X(mispredict) X(tlb) X(access_rates) X(renaming) X(renamed_kinds) X(forwarding) X(window) \
    X(scheduler) X(store_buffer) X(page_walk) X(uop_cache) X(decoders) X(code_fetch) \
    X(branch_targets) X(history) X(patterns) X(fusion) X(returns) X(atomics) \
    X(strings) X(operands) X(coherence) X(waking) X(bandwidth) X(prefetches) X(streaming) \
    X(huge_pages) X(split_lock)
/* clang-format on */

#define PROBE_DECLARE(name) extern const struct probe probe_##name;
PROBES(PROBE_DECLARE)

#endif
