/* The one table of metrics. Counters, profiles, limits, renderers and the page follow from it. */
#ifndef TAKT_PROFILE_METRICS_H
#define TAKT_PROFILE_METRICS_H

/* What a metric's count arises from. From ORIGIN_BRANCH on, they are events that a model finds. */
enum metric_origin {
    ORIGIN_EXECUTION, /* each execution of an instruction adds the same */
    ORIGIN_DECODING,  /* likewise, but it takes an engine to tell how much */
    ORIGIN_CLOCK,
    ORIGIN_KERNEL, /* it takes a trace with system calls, too */
    ORIGIN_BRANCH,
    ORIGIN_FETCH,
    ORIGIN_ACCESS,
    ORIGIN_SPIN, /* cycles, which the model counts as it does events */
};

/* X(ID, name, origin, heading of a narrow column, description). JSON, CSV, limits and profiles use
 * the name, so it never changes. The order is that of CSV's columns, so a new one goes last. */
#define METRICS(X)                                                                                 \
    X(INSTRUCTIONS, instructions, ORIGIN_EXECUTION, "instr", "instructions executed")              \
    X(CYCLES, cycles, ORIGIN_CLOCK, "cycles", "core clock cycles")                                 \
    X(UOPS, uops, ORIGIN_DECODING, "uops", "micro-ops")                                            \
    X(BRANCHES, branches, ORIGIN_EXECUTION, "branches", "branches executed, taken or not")         \
    X(MISPREDICTS, mispredicts, ORIGIN_BRANCH, "mispred", "mispredicted branches")                 \
    X(LOADS, loads, ORIGIN_EXECUTION, "loads", "loads from memory")                                \
    X(STORES, stores, ORIGIN_EXECUTION, "stores", "stores to memory")                              \
    X(L1D_MISSES, l1d_misses, ORIGIN_ACCESS, "L1D", "misses in the L1 data cache")                 \
    X(L1I_MISSES, l1i_misses, ORIGIN_FETCH, "L1I", "misses in the L1 instruction cache")           \
    X(LLC_MISSES, llc_misses, ORIGIN_ACCESS, "LLC", "misses in the last-level cache")              \
    X(SYSCALLS, syscalls, ORIGIN_EXECUTION, "syscalls", "system calls")                            \
    X(UNMODELLED_INSTRUCTIONS, unmodelled_instructions, ORIGIN_DECODING, "unmodelled",             \
      "executed instructions that the CPU's model has no timing for")                              \
    X(L2_MISSES, l2_misses, ORIGIN_ACCESS, "L2", "misses in the L2 cache")                         \
    X(DTLB_MISSES, dtlb_misses, ORIGIN_ACCESS, "DTLB", "misses in the L1 data TLB")                \
    X(USER_CYCLES, user_cycles, ORIGIN_CLOCK, "user", "cycles in the program's own code")          \
    X(KERNEL_CYCLES, kernel_cycles, ORIGIN_KERNEL, "kernel",                                       \
      "cycles in the kernel, for system calls and page faults")                                    \
    X(PAGE_FAULTS, page_faults, ORIGIN_KERNEL, "faults", "page faults")                            \
    X(COHERENCE_MISSES, coherence_misses, ORIGIN_ACCESS, "coher",                                  \
      "accesses that had to take their line from another core")                                    \
    X(SPIN_CYCLES, spin_cycles, ORIGIN_SPIN, "spin",                                               \
      "those of the user cycles in which a thread spins, waiting for another")                     \
    X(TIME, time, ORIGIN_CLOCK, "time", "the cycles, in nanoseconds")                              \
    X(ELAPSED, elapsed, ORIGIN_CLOCK, "elapsed",                                                   \
      "nanoseconds from start to end, threads side by side, with sleeps; totals only")

#define METRIC_ENUMERATOR(id, ...) METRIC_##id,
enum metric {
    METRICS(METRIC_ENUMERATOR) METRIC_COUNT
};

#define METRIC_ORIGIN(id, name, origin, ...) origin,
static inline enum metric_origin metric_origin(enum metric metric)
{
    static const enum metric_origin origins[] = {METRICS(METRIC_ORIGIN)};
    return origins[metric];
}

const char *metric_name(enum metric metric);
const char *metric_heading(enum metric metric);
const char *metric_description(enum metric metric);

#endif
