/* The driver's side of the schedule. It knows what a thread does, but not when. So it adds a step,
 * and sends a mark through the engine, whose listener tells `schedule_reach` the time. */
#ifndef TAKT_SIM_SCHEDULE_STEPS_H
#define TAKT_SIM_SCHEDULE_STEPS_H

#include "sim/schedule/schedule.h"

#include <stdbool.h>

struct schedule;

/* Threads meet at event counts, which start at 0 and only rise. A wait for more than a count will
 * ever reach is for as much as it does. A stream is two in a row: bytes written, and bytes read. */
enum step_kind {
    STEP_ADVANCE, /* adds `amount` to the count */
    STEP_AWAIT,   /* until the count is at least `amount` */
    STEP_FOLLOW,  /* likewise for a thread's own count, but it gives way as schedule_follow does */
    STEP_SLEEP,   /* for `nanoseconds` */
    STEP_NAP,     /* a sleep; but in a thread that polls, it ends as soon as an await would */
    STEP_WRITE,   /* `amount` bytes to the stream, and waits while that is over full */
    STEP_READ,    /* waits for the next `amount` bytes of the stream */
    STEP_FINISH,  /* the run lasts at least until here */
    STEP_KIND_COUNT
};

#define STEP_ALL UINT64_MAX /* an amount to wait for: all that the count comes to */

struct step {
    enum step_kind kind;
    bool wakes; /* a thread that had to wait here also waits to be woken */
    uint32_t count;
    uint64_t amount, nanoseconds;
};

struct schedule *schedule_new(void);
void schedule_free(struct schedule *schedule);

/* Threads are numbered from 0, in this order. */
struct schedule_thread *schedule_add_thread(struct schedule *schedule);

/* One that only this thread advances. */
uint32_t schedule_own_count(const struct schedule_thread *thread);

uint32_t schedule_add_count(struct schedule *schedule);
uint32_t schedule_add_stream(struct schedule *schedule, uint64_t capacity);

/* What is written to either stream is read from the other, as with a pair of sockets. */
void schedule_cross_streams(struct schedule *schedule, uint32_t first, uint32_t second);

void schedule_add_step(struct schedule_thread *thread, struct step step);

void schedule_set_polling(struct schedule_thread *thread);

/* These two belong to the core half's host thread. `ticks` are as a listener hears them. */
void schedule_reach(struct schedule_thread *thread, uint64_t ticks);
void schedule_charge_kernel(struct schedule_thread *thread, uint64_t cycles);

/* Once all is logged: the thread's true total, to which a sampled thread's log is stretched. */
void schedule_set_busy(struct schedule_thread *thread, uint64_t cycles);

struct schedule_machine {
    unsigned cores; /* 0 gives each thread its own */
    double clock_ghz, wake_cycles;
};

/* Returns nanoseconds. With too few cores, all threads that can run get an equal share. */
double schedule_solve(const struct schedule *schedule, struct schedule_machine machine);

#endif
