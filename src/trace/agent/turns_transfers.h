/* SPDX-License-Identifier: MIT */
/* Reads, writes and accepts that may wait. Each acts only with the turn, and when it can go on. */
#ifndef TAKT_TRACE_AGENT_TURNS_TRANSFERS_H
#define TAKT_TRACE_AGENT_TURNS_TRANSFERS_H

#include <stdbool.h>
#include <stdint.h>

void transfers_prepare(void);

/* Returns false for any other call. */
bool transfers_call(int64_t number, const uint64_t arguments[6], int64_t *result);

#endif
