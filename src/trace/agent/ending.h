/* SPDX-License-Identifier: MIT */
/* Has the process tell the host how it ends. Its parent may never ask: it can ignore SIGCHLD, pass
 * wait no place for the status, or be dead. */
#ifndef TAKT_TRACE_AGENT_ENDING_H
#define TAKT_TRACE_AGENT_ENDING_H

#include <stdbool.h>

/* Whether the signal's default action kills. */
bool ending_is_fatal(int number);

void ending_note_signal(int number); /* safe in a handler */
void ending_note_exit(int status);

#endif
