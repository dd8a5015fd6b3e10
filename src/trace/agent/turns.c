/* SPDX-License-Identifier: MIT */
#include "trace/agent/turns.h"

#include "trace/agent/calls.h"
#include "trace/agent/hermetic.h"
#include "trace/agent/hermetic_clock.h"
#include "trace/agent/scheduler.h"
#include "trace/agent/turns_futex.h"
#include "trace/agent/turns_keeper.h"
#include "trace/agent/turns_timers.h"
#include "trace/agent/turns_transfers.h"
#include "trace/agent/turns_wait.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

/* In instructions. */
enum {
    QUANTUM = 1 << 18,
    /* A line is known to be shared only once both threads have had a turn. So after a thread's
     * start, quanta begin as this and double. */
    FIRST_QUANTUM = 1 << 12,
    /* A woken thread is running by about then, and must not find a whole quantum's work done. */
    WAKING = 1 << 16,
    /* A fixed length could end inside the same lock every time. */
    JITTER = 1 << 13,
    JITTER_STEP = 5063,
    CALL_WEIGHT = 250, /* so that a loop of system calls ends its quantum, and reaches a deadline */
    SPIN_WEIGHT = 1000, /* likewise */

    /* A turn this short has only gone once more round its loop. After a streak of those, all
     * threads are waiting or delaying, and each spins on for a while, to save handoffs. */
    FRUITLESS_TURN = 7,
    FRUITLESS_STREAK = 64,
    SPIN_ALLOWANCE = 4096,
};

static struct turn first;
static THREAD_LOCAL struct turn *own = &first;

struct scheduler scheduler = {.threads = TAILQ_HEAD_INITIALIZER(scheduler.threads)};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct turn *chosen; /* to be told once the lock is free */
static struct heap ready;
static int64_t present, horizon; /* the times of the latest to run, and of the last in line */
static uint64_t posts;
static unsigned started_threads;

/* These belong to whichever thread has the turn. */
static int64_t spent, spins_until;
static unsigned fruitless_turns;
static bool has_called;

struct turn *scheduler_own(void)
{
    return own;
}

void scheduler_lock(void)
{
    pthread_mutex_lock(&lock);
}

void scheduler_unlock(void)
{
    struct turn *next = chosen;
    chosen = NULL;
    pthread_mutex_unlock(&lock);
    if (!next)
        return;
    next->bell = BELL_GO;
    syscall(SYS_futex, &next->bell, FUTEX_WAKE_PRIVATE, 1);
}

int64_t scheduler_plain_call(int64_t number, const uint64_t a[6])
{
    long result = syscall(number, a[0], a[1], a[2], a[3], a[4], a[5]);
    return result == -1 ? -errno : result;
}

void turns_prepare(turns_raw_call *raw)
{
    scheduler.raw = raw;
    own->id = gettid();
    own->has_run = true;
    scheduler.current = own;
    TAILQ_INSERT_TAIL(&scheduler.threads, own, link);
    transfers_prepare();
}

void turns_restart(void)
{
    pthread_mutex_init(&lock, NULL);
    scheduler = (struct scheduler){.raw = scheduler.raw,
                                   .threads = TAILQ_HEAD_INITIALIZER(scheduler.threads)};
    *own = (struct turn){.denied_cores = own->denied_cores};
    ready = (struct heap){0};
    chosen = NULL;
    present = horizon = spent = spins_until = 0;
    deadlines_forget();
    timers_forget();
    turns_prepare(scheduler.raw);
}

bool scheduler_activate(void)
{
    if (!scheduler.is_active) {
        futexes_prepare();
        wait_prepare();
        scheduler.is_active = keeper_start();
    }
    return scheduler.is_active;
}

bool turns_are_active(void)
{
    return scheduler.is_active;
}

static int64_t quantum = QUANTUM;

static void put(struct system_call record)
{
    if (scheduler.has_threads)
        stream_put_call(&record, false);
}

void scheduler_put(enum call_class class)
{
    put((struct system_call){.class = class});
}

uint64_t scheduler_post(void)
{
    put((struct system_call){.class = CALL_POST, .offset = ++posts});
    return posts;
}

static void line_up(struct turn *turn)
{
    turn->state = TURN_READY;
    horizon = MAX(horizon, turn->time);
    heap_add(&ready, &turn->node, turn->time);
    scheduler.ready_count++;
}

void scheduler_make_ready(struct turn *turn, uint64_t post)
{
    if (post)
        quantum = MIN(quantum, spent + WAKING - (int64_t)(post * JITTER_STEP % JITTER));
    turn->awaited = post;
    turn->time = MAX(turn->time, scheduler.current ? scheduler.current->time : present);
    line_up(turn);
}

void scheduler_admit(struct turn *turn)
{
    if (TAILQ_NEXT(TAILQ_FIRST(&scheduler.threads), link))
        hermetic_leak(LEAK_OUTSIDE_WAIT);
    scheduler_make_ready(turn, 0);
    if (scheduler.current)
        return;
    deadlines_note_idle(deadlines_real_now() - scheduler.idle_since);
    scheduler_pass();
}

void scheduler_pass(void)
{
    struct turn *next = (struct turn *)ready.min;
    if (scheduler.current)
        present = MAX(present, scheduler.current->time);
    scheduler.current = chosen = next;
    scheduler.switches++;
    if (!next) {
        scheduler.idle_since = deadlines_real_now();
        keeper_ring();
        return;
    }
    heap_remove(&ready, &next->node);
    scheduler.ready_count--;
    next->state = TURN_RUNNING;
}

void scheduler_await(void)
{
    for (uint32_t bell; (bell = own->bell) != BELL_GO;)
        if (bell == BELL_ASK)
            wait_answer(own);
        else
            syscall(SYS_futex, &own->bell, FUTEX_WAIT_PRIVATE, BELL_QUIET, NULL);
    own->bell = BELL_QUIET;
    own->has_run = true;
    own->answer = 0;
    spent = spins_until = 0;
    has_called = false;
    if (scheduler.has_threads)
        stream_follow_others();
    if (own->awaited)
        put((struct system_call){.class = CALL_AWAIT, .offset = own->awaited});
    own->awaited = 0;
}

/* A tracer may give the program a thread's ID before that thread has come here. */
static pid_t id_of(const struct turn *turn)
{
    while (!turn->id)
        syscall(SYS_futex, &turn->id, FUTEX_WAIT_PRIVATE, 0, NULL);
    return turn->id;
}

struct turn *scheduler_find(pid_t id)
{
    struct turn *turn = TAILQ_FIRST(&scheduler.threads);
    while (turn && id_of(turn) != id)
        turn = TAILQ_NEXT(turn, link);
    return turn;
}

struct turn *turns_expect_thread(void)
{
    int former_errno = errno;
    scheduler_lock();
    struct turn *child = scheduler_activate() ? calloc(1, sizeof *child) : NULL;
    if (!child) {
        scheduler_unlock();
        errno = former_errno;
        return NULL;
    }
    stream_expect_thread();
    scheduler.has_threads = true;
    quantum = FIRST_QUANTUM;
    child->number = ++started_threads;
    child->denied_cores = own->denied_cores;
    TAILQ_INSERT_TAIL(&scheduler.threads, child, link);
    scheduler_make_ready(child, scheduler_post());
    scheduler_unlock();
    errno = former_errno;
    return child;
}

void turns_cancel_thread(struct turn *child)
{
    scheduler_lock();
    heap_remove(&ready, &child->node);
    scheduler.ready_count--;
    TAILQ_REMOVE(&scheduler.threads, child, link);
    scheduler_unlock();
    free(child);
}

void turns_start_thread(struct turn *turn)
{
    int former_errno = errno;
    own = turn;
    own->id = gettid();
    syscall(SYS_futex, &own->id, FUTEX_WAKE_PRIVATE, 1);
    scheduler_await();
    errno = former_errno;
}

static void expire(void)
{
    if (deadlines.min)
        deadlines_expire(&deadlines, deadlines_now());
    deadlines_expire(&scheduler.cpu_timers, scheduler.work);
    deadlines_expire(&own->cpu_timers, own->work);
}

void scheduler_note_call(void)
{
    has_called = true;
}

void scheduler_catch_up(void)
{
    wait_check_descriptors(has_called ? CAUSE_CALLER : CAUSE_OUTSIDE);
    has_called = false;
    expire();
}

void turns_end_thread(uintptr_t clear_id)
{
    int former_errno = errno;
    bool clears = clear_id && futex_clear(clear_id);
    scheduler_lock();
    scheduler_catch_up();
    put((struct system_call){.class = CALL_POST,
                             .offset = ++posts,
                             .address = clears ? calls_guest_address(clear_id) : 0,
                             .bytes = clears ? sizeof(uint32_t) : 0});
    if (clears)
        futex_wake_joiner(clear_id, posts);
    timers_end_thread(own);
    TAILQ_REMOVE(&scheduler.threads, own, link);
    stream_end();
    fruitless_turns = 0;
    scheduler_pass();
    scheduler_unlock();
    if (own != &first)
        free(own);
    own = &first;
    errno = former_errno;
}

uint64_t turns_budget(void)
{
    if (!scheduler.is_active)
        return QUANTUM;
    int64_t budget = (spent < spins_until ? spins_until : quantum) - spent;
    if (deadlines_are_virtual()) {
        scheduler_lock();
        budget = MIN(budget, deadlines_first(&deadlines) - MAX(deadlines_now(), 0));
        budget = MIN(budget, deadlines_first(&scheduler.cpu_timers) - scheduler.work);
        budget = MIN(budget, deadlines_first(&own->cpu_timers) - own->work);
        scheduler_unlock();
    }
    return (uint64_t)MAX(budget, 1);
}

/* Releases the lock. */
static void switch_to_next(void)
{
    stream_flush(); /* or the host would hold back its last word */
    scheduler_pass();
    line_up(own);
    scheduler_unlock();
    scheduler_await();
}

static void add_time(int64_t instructions)
{
    spent += instructions;
    own->time += instructions;
    own->work += instructions;
    scheduler.work += instructions;
}

void turns_count(uint64_t instructions)
{
    if (!scheduler.is_active)
        return;
    scheduler_lock();
    add_time((int64_t)instructions);
    scheduler_unlock();
}

void turns_spend(uint64_t instructions)
{
    if (!scheduler.is_active)
        return;
    int former_errno = errno;
    scheduler_lock();
    add_time((int64_t)instructions);
    bool is_over = spent >= quantum;
    if (is_over) {
        quantum = MIN(2 * quantum, QUANTUM);
        scheduler_catch_up();
        spent = spins_until = fruitless_turns = 0;
    } else {
        expire();
    }
    if (is_over && ready.min && ready.min->key <= own->time)
        switch_to_next();
    else
        scheduler_unlock();
    errno = former_errno;
}

static void let_time_pass(uint64_t weight)
{
    if (deadlines.min && deadlines_are_virtual())
        clock_count(weight);
}

void turns_note_call(void)
{
    if (!scheduler.is_active)
        return;
    scheduler_lock();
    has_called = true;
    add_time(CALL_WEIGHT);
    let_time_pass(CALL_WEIGHT);
    scheduler_unlock();
}

bool turns_have_rival(void)
{
    return scheduler.ready_count && spent >= spins_until;
}

void turns_spin(void)
{
    if (!scheduler.is_active || spent < spins_until)
        return;
    int former_errno = errno;
    scheduler_lock();
    let_time_pass(SPIN_WEIGHT);
    scheduler_catch_up();
    if (!spins_until)
        fruitless_turns = spent <= FRUITLESS_TURN ? fruitless_turns + 1 : 0;
    if (!spins_until && fruitless_turns > FRUITLESS_STREAK + scheduler.ready_count)
        spins_until = spent + SPIN_ALLOWANCE;
    if (turns_have_rival()) {
        scheduler_put(CALL_SPIN);
        own->time = MAX(own->time, horizon);
        switch_to_next();
    } else {
        scheduler_unlock();
    }
    errno = former_errno;
}

void turns_leave(void)
{
    if (!scheduler.is_active)
        return;
    int former_errno = errno;
    scheduler_lock();
    scheduler_catch_up();
    scheduler_put(CALL_BLOCK);
    own->state = TURN_OUTSIDE;
    scheduler.outside_count++;
    scheduler_pass();
    scheduler_unlock();
    errno = former_errno;
}

void turns_return(void)
{
    if (!scheduler.is_active)
        return;
    int former_errno = errno;
    scheduler_lock();
    scheduler.outside_count--;
    scheduler_admit(own);
    scheduler_unlock();
    scheduler_await();
    errno = former_errno;
}
