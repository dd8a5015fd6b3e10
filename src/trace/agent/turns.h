/* SPDX-License-Identifier: MIT */
/* One thread of a process runs at a time, in an order that follows from what the threads do and not
 * from the host. A thread has the turn between any two of these calls, unless a comment says
 * otherwise, and may lose it within any. Each may put records in its trace, so its words so far
 * must be in the stream, and its instructions counted by turns_spend. All keep errno. */
#ifndef TAKT_TRACE_AGENT_TURNS_H
#define TAKT_TRACE_AGENT_TURNS_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

enum {
    /* The error of a call that a signal has come before or into. The program makes it again. */
    TURNS_RESTART = 512
};

/* Makes a system call of the host's, and returns the kernel's result or negated error. It gives
 * -TURNS_RESTART without calling once the tracer has caught a signal for this thread, and in place
 * of a restart by the kernel. */
typedef int64_t turns_raw_call(int64_t number, const uint64_t arguments[6]);

/* By the first thread, which has the turn from then on. */
void turns_prepare(turns_raw_call *raw);

/* In a forked child, whose one thread has the turn. */
void turns_restart(void);

/* A thread's start. The parent calls the first before it makes the thread, and the second if that
 * fails. The child calls the third before its first instruction, and waits there for its turn.
 * If the first gives NULL, no thread may be made. */
struct turn;
struct turn *turns_expect_thread(void);
void turns_cancel_thread(struct turn *child);
void turns_start_thread(struct turn *turn);

/* After the thread's last record. Clears and wakes the word at `clear_id`, a host address or 0, as
 * CLONE_CHILD_CLEARTID asks, closes the thread's stream and gives up the turn for good. */
void turns_end_thread(uintptr_t clear_id);

/* How many instructions the thread may run before it calls turns_spend: at least 1. It may overrun,
 * by an amount that repeats. Any other call here may change it. */
uint64_t turns_budget(void);

/* Counts instructions, fires the timers that are due, and yields if the quantum is over. Call it
 * after clock_count: when the budget is spent, and before a system call or a spin. */
void turns_spend(uint64_t instructions);

/* Only counts, for a place where the turn must not end. */
void turns_count(uint64_t instructions);

/* The thread seems to wait in a loop, so it yields if another can run. */
void turns_spin(void);

/* Whether turns_spin might yield. If not, the tracer need not stop at spins until the next call. */
bool turns_have_rival(void);

/* Makes a system call for the program, in the host's terms. It must get each call that can wait,
 * futex, sched_yield, those that send signals, those that create, set, read or delete timers, and
 * those that duplicate a descriptor.
 */
int64_t turns_call(int64_t number, const uint64_t arguments[6]);

/* Around any other wait, such as vfork's. The thread has no turn between them. */
void turns_leave(void);
void turns_return(void);

/* As FUTEX_WAKE, for a wake-up that the tracer makes in the kernel's place. */
void turns_wake(uintptr_t address, int count);

/* The time, in the terms in which turns_call takes a deadline. */
void turns_read_clock(clockid_t clock, struct timespec *time);

/* The rest are for the agent itself. Until there is a second thread or a virtual timer, the
 * scheduler is not active, and leaves all waits to the kernel. */
bool turns_are_active(void);
bool turns_keep_timers(void);

/* After each of the program's system calls. */
void turns_note_call(void);

/* Before a fork or an exec: the timers that outlast it go over to the real clock. */
void turns_hand_over_timers(bool is_exec);

#endif
