/* Works out a run's elapsed time. Each thread logs what it waits for against its own busy time, so
 * logs may be written in any order; they are solved at the end, for any number of cores.
 *
 * This is the side that the core half uses, in its own host thread. It is for waits through memory.
 * Those that system calls and turns tell of come from the driver (steps.h), and need no report. */
#ifndef TAKT_SIM_SCHEDULE_SCHEDULE_H
#define TAKT_SIM_SCHEDULE_SCHEDULE_H

#include <stdint.h>

struct schedule_thread;

/* A place in a thread's run. It is a plain value, which stays good after the thread has ended. */
struct schedule_point {
    uint64_t position;
    uint32_t thread;
};

/* Where the thread is now. Here and below, `ticks` are those that its core would give a mark: all
 * that it has charged to counted blocks. The schedule adds the kernel's time. */
struct schedule_point schedule_here(const struct schedule_thread *thread, uint64_t ticks);

/* The thread cannot go on from here until `source` is passed, as with a lock that was released
 * there. It holds no core meanwhile, and `ticks` do not include the wait. The trace shows no wait,
 * so the order gives way if the source's thread sleeps first. */
void schedule_follow(struct schedule_thread *thread, uint64_t ticks, struct schedule_point source);

/* The thread has spun until `source` was passed, for the last `spun` of its `ticks`. The schedule
 * puts its own wait in their place, during which the thread holds a core. */
void schedule_spin(struct schedule_thread *thread, uint64_t ticks, uint64_t spun,
                   struct schedule_point source);

/* So many ticks have passed that the core did not see, as sampling skipped them. */
void schedule_skip(struct schedule_thread *thread, uint64_t ticks);

#endif
