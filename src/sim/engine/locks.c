#include "sim/engine/locks.h"

#include "base/hot.h"

static struct lock *lock_at(struct locks *locks, uint64_t address)
{
    return &locks->locks[scatter(address) >> (64 - LOCK_BITS)];
}

static struct taken_word *taken_at(struct lock_user *user, uint64_t address)
{
    return &user->taken[scatter(address) >> (64 - HELD_BITS)];
}

static bool releases(const struct taken_word *taken, const struct note *note)
{
    return taken->address == note->address &&
           (note->use == USE_STORE || (taken->compared && note->atomic == ATOMIC_SWAP));
}

struct lock_delay locks_try(struct locks *locks, struct lock_user *user, struct lock_access access)
{
    const struct cpu_parameters *cpu = locks->cpu;
    const struct note *note = access.note;
    struct lock *lock = lock_at(locks, note->address);
    if (note->atomic == ATOMIC_OTHER || lock->address != note->address ||
        access.time >= lock->free_from || lock->holder == access.thread ||
        releases(taken_at(user, note->address), note))
        return (struct lock_delay){0};
    uint64_t left = lock->free_from - access.time;
    if (!lock->uses_futex)
        return (struct lock_delay){.busy = left};
    lock->has_waiter = user->has_waited = true;
    /* The kernel looks at the word again, and returns at once if that has changed. */
    if ((double)left < cpu->syscall_cycles)
        return (struct lock_delay){.busy = (uint64_t)cpu->syscall_cycles + 1};
    lock->has_sleeper = true;
    return (struct lock_delay){(uint64_t)(cpu->syscall_cycles + cpu->idle_cycles),
                               left + (uint64_t)cpu->wake_latency};
}

static uint64_t release(const struct cpu_parameters *cpu, struct lock *lock,
                        struct lock_access access, uint64_t section)
{
    if (lock->address != access.note->address)
        *lock = (struct lock){.address = access.note->address};
    lock->uses_futex = access.note->use == USE_ATOMIC;
    lock->section = section;
    if (lock->holder == access.thread)
        lock->free_from = 0;
    double cycles = lock->has_waiter * cpu->syscall_cycles + lock->has_sleeper * cpu->wake_cycles;
    lock->has_waiter = lock->has_sleeper = false;
    return (uint64_t)cycles;
}

uint64_t locks_write(struct locks *locks, struct lock_user *user, struct lock_access access,
                     uint64_t wait)
{
    const struct note *note = access.note;
    struct lock *lock = lock_at(locks, note->address);
    struct taken_word *taken = taken_at(user, note->address);
    if (releases(taken, note)) {
        taken->address = 0;
        return release(locks->cpu, lock, access, excess(access.time, taken->since));
    }
    if (note->use != USE_ATOMIC || note->atomic == ATOMIC_OTHER)
        return 0;
    /* Two in a row, with no release: it may be no lock any more. */
    if (taken->address == note->address && lock->address == note->address)
        lock->section = 0;
    *taken = (struct taken_word){note->address, access.time + wait, note->atomic == ATOMIC_COMPARE};
    if (lock->address == note->address) {
        lock->holder = access.thread;
        /* A short section is over before its line is taken away, half a hold after a request on
         * average, so nobody sees it held. */
        bool is_seen = (double)lock->section > locks->cpu->coherence_hold / 2;
        lock->free_from = is_seen ? taken->since + lock->section : 0;
        /* One that has waited cannot know that it was the only one. */
        lock->has_waiter |= user->has_waited;
    }
    user->has_waited = false;
    return 0;
}

void locks_forget(struct lock_user *user)
{
    *user = (struct lock_user){0};
}
