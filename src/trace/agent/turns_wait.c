/* SPDX-License-Identifier: MIT */
#include "trace/agent/turns_wait.h"

#include <errno.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

enum answer {
    ANSWER_NONE,
    ANSWER_WAITING,
    ANSWER_ENDED, /* and stays so until the thread has the turn */
};

enum {
    MASK_BYTES = sizeof(uint64_t),
    POLL_BATCH = 256, /* poll takes no more than the limit on descriptors */
};

static struct turn_list pollers;

void wait_prepare(void)
{
    TAILQ_INIT(&pollers);
}

void wait_move(struct turn *turn, struct turn_list *queue)
{
    if (turn->queue)
        TAILQ_REMOVE(turn->queue, turn, queue_link);
    turn->queue = queue;
    if (queue)
        TAILQ_INSERT_TAIL(queue, turn, queue_link);
}

static void unblock(struct turn *turn, int64_t outcome)
{
    wait_move(turn, NULL);
    deadline_clear(&turn->timeout);
    turn->outcome = outcome;
}

void wait_end(struct turn *turn, uint64_t post)
{
    unblock(turn, 0);
    scheduler_make_ready(turn, post);
}

static void time_out(struct deadline *deadline)
{
    unblock(deadline->owner, -ETIMEDOUT);
    scheduler_make_ready(deadline->owner, 0);
}

static bool has_caught_signal(void)
{
    return scheduler.raw(SYS_getpid, CALL_ARGUMENTS(0)) == -TURNS_RESTART;
}

static bool has_awaited_signal(const struct wait *wait)
{
    uint64_t pending = 0;
    return wait->signals && syscall(SYS_rt_sigpending, &pending, MASK_BYTES) == 0 &&
           pending & wait->signals;
}

static void answer(struct turn *own, enum answer answer)
{
    own->answer = answer;
    syscall(SYS_futex, &own->answer, FUTEX_WAKE_PRIVATE, 1);
}

/* The asker has the lock, so the thread's state stands still. */
void wait_answer(struct turn *own)
{
    uint32_t asked = BELL_ASK;
    if (!atomic_compare_exchange_strong(&own->bell, &asked, BELL_QUIET) ||
        own->answer == ANSWER_ENDED)
        return;
    syscall(SYS_getpid); /* a signal that is on its way arrives by the end of any call */
    if (own->state != TURN_BLOCKED) {
        answer(own, ANSWER_WAITING);
        return;
    }
    const struct wait *wait = own->wait;
    bool is_interrupted = has_caught_signal();
    own->outcome = is_interrupted ? -EINTR : 0;
    /* A signalfd is ready only to the thread that has the signal. */
    bool has_ended =
        is_interrupted || has_awaited_signal(wait) ||
        (wait->descriptor_count && poll(wait->descriptors, wait->descriptor_count, 0) > 0);
    answer(own, has_ended ? ANSWER_ENDED : ANSWER_WAITING);
}

static bool is_asked(const struct turn *turn, pid_t id)
{
    return turn->has_run && (!id || turn->id == id) &&
           (turn->state == TURN_READY || turn->state == TURN_BLOCKED);
}

static bool hear_whether_ended(struct turn *turn)
{
    while (turn->answer == ANSWER_NONE)
        syscall(SYS_futex, &turn->answer, FUTEX_WAIT_PRIVATE, ANSWER_NONE, NULL);
    uint32_t waiting = ANSWER_WAITING;
    return !atomic_compare_exchange_strong(&turn->answer, &waiting, ANSWER_NONE);
}

/* The kernel's own verdict would depend on whether the thread had yet fallen asleep. */
static int64_t interruption_by(int number)
{
    struct {
        uint64_t handler, flags, rest[2];
    } action = {0};
    syscall(SYS_rt_sigaction, number, NULL, &action, MASK_BYTES);
    return action.flags & SA_RESTART ? -TURNS_RESTART : -EINTR;
}

void wait_follow_signal(pid_t id, int number, enum cause cause)
{
    uint64_t post = 0;
    struct turn *turn;
    TAILQ_FOREACH(turn, &scheduler.threads, link)
    {
        if (!is_asked(turn, id) || turn->answer == ANSWER_ENDED)
            continue;
        turn->bell = BELL_ASK;
        syscall(SYS_futex, &turn->bell, FUTEX_WAKE_PRIVATE, 1);
    }
    TAILQ_FOREACH(turn, &scheduler.threads, link)
    {
        if (!is_asked(turn, id) || !hear_whether_ended(turn) || turn->state != TURN_BLOCKED)
            continue;
        post = post || cause != CAUSE_CALLER ? post : scheduler_post();
        unblock(turn, turn->wait->interruption || turn->outcome ? interruption_by(number) : 0);
        scheduler_make_ready(turn, post);
    }
}

/* Unless a sibling is sending the signal, and so gets there first. */
static void end_own_wait(struct turn *own, int64_t outcome)
{
    own->wait->interruption = outcome;
    answer(own, ANSWER_ENDED);
    scheduler_lock();
    if (own->state == TURN_BLOCKED) {
        unblock(own, outcome);
        scheduler_admit(own);
    }
    scheduler_unlock();
}

static void sleep_until_woken(struct turn *own)
{
    /* A blocked signal wakes nobody, so it is looked for, ever more seldom. */
    for (int64_t nap = MILLISECOND; own->bell != BELL_GO && own->answer != ANSWER_ENDED;
         nap = MIN(nap + nap / 8, 50 * MILLISECOND)) {
        if (own->bell == BELL_ASK) {
            wait_answer(own);
            continue;
        }
        struct timespec longest = time_as_timespec(nap);
        int64_t result = scheduler.raw(
            SYS_futex, CALL_ARGUMENTS((uintptr_t)&own->bell, FUTEX_WAIT_PRIVATE, BELL_QUIET,
                                      own->wait->signals ? (uintptr_t)&longest : 0));
        if (result == -EINTR || result == -TURNS_RESTART)
            end_own_wait(own, result);
        else if (result == -ETIMEDOUT && has_awaited_signal(own->wait))
            end_own_wait(own, 0);
    }
}

static int64_t block(struct wait *wait)
{
    struct turn *own = scheduler_own();
    scheduler_lock();
    scheduler_catch_up();
    if (has_caught_signal() || has_awaited_signal(wait)) {
        scheduler_unlock();
        return has_caught_signal() ? -TURNS_RESTART : 0;
    }
    scheduler_put(CALL_BLOCK);
    wait->interruption = 0;
    own->wait = wait;
    own->outcome = 0;
    own->state = TURN_BLOCKED;
    wait_move(own, wait->descriptor_count ? &pollers : wait->futex_queue);
    own->timeout = (struct deadline){.expire = time_out, .owner = own};
    deadline_set(&own->timeout, &deadlines, wait->deadline);
    scheduler_pass();
    scheduler_unlock();
    sleep_until_woken(own);
    scheduler_await();
    return own->outcome;
}

/* A tracer that has caught a signal keeps the rest blocked, and later restores the mask itself. */
static bool set_mask(const uint64_t *mask, uint64_t *former)
{
    return scheduler.raw(SYS_rt_sigprocmask, CALL_ARGUMENTS(SIG_SETMASK, (uintptr_t)mask,
                                                            (uintptr_t)former, MASK_BYTES)) == 0;
}

int64_t wait_for(struct wait *wait)
{
    if (wait->deadline != NEVER && wait->deadline <= deadlines_now())
        return -ETIMEDOUT;
    uint64_t former = 0;
    if (wait->mask && !set_mask(wait->mask, &former))
        return -TURNS_RESTART;
    int64_t outcome = block(wait);
    if (wait->mask && !set_mask(&former, NULL))
        return -EINTR;
    return outcome == -TURNS_RESTART && !wait->restarts ? -EINTR : outcome;
}

bool wait_has_descriptors(void)
{
    return !TAILQ_EMPTY(&pollers);
}

size_t wait_list_descriptors(struct pollfd **buffer, size_t *capacity)
{
    size_t count = 0;
    for (struct turn *turn = TAILQ_FIRST(&pollers); turn; turn = TAILQ_NEXT(turn, queue_link)) {
        size_t more = turn->wait->descriptor_count;
        if (count + more > *capacity) {
            *capacity = 2 * (count + more);
            *buffer = reallocarray(*buffer, *capacity, sizeof **buffer);
            if (!*buffer)
                abort();
        }
        memcpy(*buffer + count, turn->wait->descriptors, more * sizeof **buffer);
        count += more;
    }
    return count;
}

static bool poll_all(struct pollfd *descriptors, size_t count)
{
    bool has_any = false;
    for (size_t at = 0, batch = POLL_BATCH; at < count;) {
        size_t piece = MIN(count - at, batch);
        int found = poll(descriptors + at, piece, 0);
        if (found < 0 && errno == EINVAL && batch > 1)
            batch /= 2;
        else if (found >= 0 || errno != EINTR)
            at += piece;
        has_any |= found > 0;
    }
    return has_any;
}

void wait_check_descriptors(enum cause cause)
{
    static struct pollfd *all;
    static size_t capacity;
    size_t count = wait_list_descriptors(&all, &capacity);
    if (!poll_all(all, count))
        return;
    uint64_t post = cause == CAUSE_CALLER ? scheduler_post() : 0;
    const struct pollfd *each = all;
    for (struct turn *turn = TAILQ_FIRST(&pollers), *next; turn; turn = next) {
        next = TAILQ_NEXT(turn, queue_link);
        bool is_ready = false;
        for (size_t i = 0; i < turn->wait->descriptor_count; i++)
            is_ready |= each++->revents != 0;
        if (!is_ready)
            continue;
        unblock(turn, 0);
        if (cause != CAUSE_OUTSIDE)
            scheduler_make_ready(turn, post);
        else
            scheduler_admit(turn);
    }
}
