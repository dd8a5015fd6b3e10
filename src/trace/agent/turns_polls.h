/* SPDX-License-Identifier: MIT */
/* poll, select and epoll_wait, with their kin. Each is made without a timeout, between waits. */
#ifndef TAKT_TRACE_AGENT_TURNS_POLLS_H
#define TAKT_TRACE_AGENT_TURNS_POLLS_H

#include <stdbool.h>
#include <stdint.h>

/* Returns false for any other call. */
bool polls_call(int64_t number, const uint64_t arguments[6], int64_t *result);

#endif
