/* SPDX-License-Identifier: MIT */
/* The limit on the guest's stack. A change to the real one would bind the tracer's own stack too,
 * so it is kept here for the guest and for the programs that it execs. */
#ifndef TAKT_TRACE_AGENT_STACK_LIMIT_H
#define TAKT_TRACE_AGENT_STACK_LIMIT_H

#include "trace/format/control.h"

void stack_limit_prepare(void);

/* getrlimit, as the guest is to see it. */
int stack_limit_getrlimit(int resource, struct rlimit *answer);

/* Whether the guest may raise a hard limit. */
bool stack_limit_may_raise(void);

/* After each of these calls, if it succeeded. */
void stack_limit_leave_prlimit(const uint64_t arguments[6], uintptr_t guest_base);
void stack_limit_leave_setrlimit(const uint64_t arguments[6], uintptr_t guest_base);

/* The size of a stack under the present limit. */
uint64_t stack_limit_bytes(void);

/* Sets the limit and the size for a program that is about to be exec'd. */
void stack_limit_hand_on(struct control_settings *successor);

#endif
