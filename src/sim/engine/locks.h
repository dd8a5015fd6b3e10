/* Locks that two threads want at one moment of simulated time. With threads in turns, the trace
 * hardly ever shows that, so the cost of the path that it did not take is added here.
 *
 * A word is a spin lock if a thread follows an atomic on it with a plain store, and a futex's if it
 * follows a compare-and-swap with a swap. An atomic whose outcome is not looked at takes none. A
 * holder is expected to keep it as long as the last did.
 */
#ifndef TAKT_SIM_ENGINE_LOCKS_H
#define TAKT_SIM_ENGINE_LOCKS_H

#include "machine/cpu/parameters.h"
#include "sim/model/stops.h"

enum {
    LOCK_BITS = 10,
    HELD_BITS = 2,
};

struct locks {
    const struct cpu_parameters *cpu;
    struct lock {
        uint64_t address, section, free_from; /* `section`: how long it was last held */
        unsigned holder;
        bool uses_futex, has_waiter, has_sleeper;
    } locks[1 << LOCK_BITS];
};

/* A thread's side. Start with all zeros. */
struct lock_user {
    struct taken_word {
        uint64_t address, since;
        bool compared;
    } taken[1 << HELD_BITS]; /* by its latest atomics */
    bool has_waited;         /* for the one that it is trying to take */
};

struct lock_access {
    const struct note *note; /* of a write to a contended line */
    unsigned thread;
    uint64_t time;
};

struct lock_delay {
    uint64_t busy, asleep;
};

/* Before the access: how long it is until it may be tried again. All zeros if it may go on. */
struct lock_delay locks_try(struct locks *locks, struct lock_user *user, struct lock_access access);

/* It goes on, and has its line after `wait` more. Returns the cycles that it then takes to wake a
 * waiter. */
uint64_t locks_write(struct locks *locks, struct lock_user *user, struct lock_access access,
                     uint64_t wait);

/* The thread has waited for another. A section that held that wait would lengthen the next one. */
void locks_forget(struct lock_user *user);

#endif
