/* The one table of metrics. Counters, profiles, schemas, renderers and the page follow from it. */
#ifndef TAKT_PROFILE_METRICS_H
#define TAKT_PROFILE_METRICS_H

/* What a metric's count arises from. Those from ORIGIN_BRANCH on are events that the model finds. */
enum metric_origin {
    ORIGIN_EXECUTION, /* each execution of an instruction adds the same */
    ORIGIN_DECODING,  /* likewise, but it takes an engine to tell how much */
    ORIGIN_CLOCK,
    ORIGIN_BRANCH,
    ORIGIN_FETCH,
    ORIGIN_ACCESS,
};

/* X(ID, name in JSON, origin). The order is that of CSV's columns, so a new one goes last. */
#define METRICS(X)                                                                                 \
    X(INSTRUCTIONS, instructions, ORIGIN_EXECUTION)                                                \
    X(CYCLES, cycles, ORIGIN_CLOCK)                                                                \
    X(UOPS, uops, ORIGIN_DECODING)                                                                 \
    X(BRANCHES, branches, ORIGIN_EXECUTION)                                                        \
    X(MISPREDICTS, mispredicts, ORIGIN_BRANCH)                                                     \
    X(LOADS, loads, ORIGIN_EXECUTION)                                                              \
    X(STORES, stores, ORIGIN_EXECUTION)                                                            \
    X(L1D_MISSES, l1d_misses, ORIGIN_ACCESS)                                                       \
    X(L1I_MISSES, l1i_misses, ORIGIN_FETCH)                                                        \
    X(LLC_MISSES, llc_misses, ORIGIN_ACCESS)                                                       \
    X(SYSCALLS, syscalls, ORIGIN_EXECUTION)                                                        \
    X(UNMODELLED_INSTRUCTIONS, unmodelled_instructions, ORIGIN_DECODING)

#define METRIC_ENUMERATOR(id, ...) METRIC_##id,
enum metric {
    METRICS(METRIC_ENUMERATOR) METRIC_COUNT
};

#define METRIC_FIRST(first, ...) first
#define METRIC_ORIGIN(id, name, ...) METRIC_FIRST(__VA_ARGS__, 0),

static inline enum metric_origin metric_origin(enum metric metric)
{
    static const enum metric_origin origins[] = {METRICS(METRIC_ORIGIN)};
    return origins[metric];
}

#endif
