/* One thread's time in a sampled run, kept in the core half's thread. It sums the windows' ticks,
 * and tells the call log a time that goes on between windows, at each routine's measured pace. */
#ifndef TAKT_SIM_SAMPLING_SAMPLE_CLOCK_H
#define TAKT_SIM_SAMPLING_SAMPLE_CLOCK_H

#include "sim/engine/handoff.h"
#include "sim/engine/strand.h"

/* A thread starts in the first, and then goes round the others until it has cause to return. */
enum stage {
    STAGE_EXACT,
    STAGE_WINDOW,
    STAGE_SKIP, /* keeps the outer caches going */
    STAGE_WARM,
};

static inline bool stage_is_timed(enum stage stage)
{
    return stage <= STAGE_WINDOW;
}

struct sample_clock;
struct schedule_thread;

/* The clock adds the ticks of exact stages to `exact`, and each window's to its place
 * in `group_ticks`. Read them only once the handoff is freed. */
struct sample_clock *sample_clock_new(struct core *core, struct thread_counters *exact,
                                      uint64_t *group_ticks);

/* Returns what the core should tell its marks to. `schedule` may be NULL. */
struct mark_listener sample_clock_listen(struct sample_clock *clock, struct mark_listener listener,
                                         struct schedule_thread *schedule);

/* Takes the marks of stages that are not timed. */
struct recipient sample_clock_recipient(struct sample_clock *clock);

struct stage_end {
    uint64_t instructions; /* counted so far */
    uint8_t stage, next, group;
    bool is_last; /* the clock is then freed */
};

/* Leaves the handoff in need of handoff_select. */
void sample_clock_end_stage(struct sample_clock *clock, struct handoff *handoff,
                            struct stage_end end);

/* The same for a thread with siblings, whose marks all pass its core. An untimed stage may end and
 * go on, to bring the weave's clocks up to date. */
struct strand_call sample_clock_end_woven(struct sample_clock *clock, struct stage_end end);

#endif
