/* What the model charges to instructions and threads. */
#ifndef TAKT_SIM_MODEL_COUNTERS_H
#define TAKT_SIM_MODEL_COUNTERS_H

#include "profile/costs.h"

/* Raise it whenever the same trace and CPU description would give another estimate. */
#define MODEL_VERSION 3

/* Time is kept in fractions of a cycle, as several instructions share one. */
enum {
    TICK_BITS = 16,
    TICKS_PER_CYCLE = 1 << TICK_BITS,
};

static inline uint64_t ticks_of(double cycles)
{
    return (uint64_t)(cycles * TICKS_PER_CYCLE + 0.999);
}

/* Why time passed with nothing retired, where that was not a dependence or a port. */
enum cause {
    CAUSE_NONE,
    CAUSE_MISPREDICT,
    CAUSE_FETCH_BANDWIDTH,
    CAUSE_FETCH_DECODE,
    CAUSE_FETCH_TARGET,
    CAUSE_FETCH_MISS,
    CAUSE_TLB,
    CAUSE_L2,
    CAUSE_L3,
    CAUSE_DRAM,
    CAUSE_COHERENCE,
    CAUSE_STORE_FORWARD,
    CAUSE_STORE_BUFFER,
    CAUSE_SERIALISING,
    CAUSE_SPIN,
    CAUSE_COUNT
};

/* Numbers the metrics that the model finds as events. The others share the number of the next. */
#define EVENT_ENUMERATOR(id, name, origin, ...)                                                    \
    EVENT_##id, EVENT_AFTER_##id = EVENT_##id - ((origin) < ORIGIN_BRANCH),
enum counted_event {
    METRICS(EVENT_ENUMERATOR) EVENT_COUNT
};

/* An instruction's ticks by stall, and its events. Finer causes are kept only for a whole thread.
 */
struct instruction_counters {
    uint64_t ticks[STALL_COUNT], events[EVENT_COUNT];
};

struct thread_counters {
    uint64_t ticks, causes[CAUSE_COUNT], events[EVENT_COUNT];
};

static inline enum metric metric_of_event(unsigned event)
{
    unsigned metric = 0;
    while (metric_origin(metric) < ORIGIN_BRANCH || event--)
        metric++;
    return metric;
}

#endif
