/* SPDX-License-Identifier: MIT */
/* Ends this process soon after takt has gone. Linux does that only for takt's own child. */
#ifndef TAKT_TRACE_AGENT_WATCHDOG_H
#define TAKT_TRACE_AGENT_WATCHDOG_H

#include <stdbool.h>

/* Once in each process, as a fork keeps no other thread. */
void watchdog_start(void);

/* Starts a thread that takes no signal, and runs until the process ends. */
bool start_own_thread(void *(*run)(void *unused));

#endif
