/* SPDX-License-Identifier: MIT */
/* What the files behind turns.h share. */
#ifndef TAKT_TRACE_AGENT_SCHEDULER_H
#define TAKT_TRACE_AGENT_SCHEDULER_H

#include "trace/agent/deadlines.h"
#include "trace/agent/stream.h"
#include "trace/agent/turns.h"

#include <poll.h>
#include <sched.h>

enum turn_state {
    TURN_RUNNING,
    TURN_READY,
    TURN_BLOCKED, /* in a wait that the scheduler ends */
    TURN_OUTSIDE, /* in one that the kernel ends */
};

/* What a thread sleeps on. */
enum bell {
    BELL_QUIET,
    BELL_GO,  /* it has the turn */
    BELL_ASK, /* it is to tell whether a signal has ended its wait */
};

struct turn {
    struct heap_node node; /* among those that are ready */
    enum turn_state state;
    _Atomic pid_t id; /* 0 until it has started */
    bool has_run;
    unsigned number;
    int64_t time;     /* in instructions, with its waits; the least runs next */
    int64_t work;     /* its CPU time */
    uint64_t awaited; /* the post that has woken it, or 0 */
    _Atomic uint32_t bell, answer;
    struct heap cpu_timers;
    cpu_set_t denied_cores;
    TAILQ_ENTRY(turn) link;

    /* While it is blocked, and until it has the turn again. */
    struct wait *wait;
    int64_t outcome;
    struct deadline timeout;
    struct turn_list *queue;
    TAILQ_ENTRY(turn) queue_link;
};

TAILQ_HEAD(turn_list, turn);

/* All but the atomic members need the lock. */
extern struct scheduler {
    turns_raw_call *raw;
    bool is_active; /* there has been a second thread, or a virtual timer */
    bool has_threads;
    struct turn_list threads;
    struct turn *current; /* NULL while none can run */
    _Atomic unsigned ready_count, outside_count;
    uint64_t switches;
    int64_t idle_since; /* by the real clock */
    int64_t work;
    struct heap cpu_timers;
} scheduler;

/* The calling thread's. */
struct turn *scheduler_own(void);

void scheduler_lock(void);
void scheduler_unlock(void);

/* A system call that no signal gives up. Returns a negated error if it fails. */
int64_t scheduler_plain_call(int64_t number, const uint64_t arguments[6]);

#define CALL_ARGUMENTS(...) ((const uint64_t[6]){__VA_ARGS__})

/* The rest need the lock. */
bool scheduler_activate(void); /* fails if the process may start no thread */

/* The calling thread, if it has the turn, may have caused what another waits for. */
void scheduler_note_call(void);

/* Each puts a record in the trace. The second returns the post's number. */
void scheduler_put(enum call_class class);
uint64_t scheduler_post(void);

/* `post` is 0 if no sibling is the cause. */
void scheduler_make_ready(struct turn *turn, uint64_t post);

/* The same, at a point that depends on the host. It gets the turn if that is free. */
void scheduler_admit(struct turn *turn);

/* Wakes those whose descriptors are ready or whose time has come, as a turn is about to end. */
void scheduler_catch_up(void);

/* Gives the turn to the next that is ready, or to none. */
void scheduler_pass(void);

/* Without the lock: sleeps until the calling thread has the turn. */
void scheduler_await(void);

struct turn *scheduler_find(pid_t id);

#endif
