/* SPDX-License-Identifier: MIT */
/* Has the process tell the host how it ends. Its parent may never ask: it can ignore SIGCHLD, pass
 * wait no place for the status, or be dead. */
#ifndef TAKT_TRACE_AGENT_ENDING_H
#define TAKT_TRACE_AGENT_ENDING_H

#include <stdbool.h>

/* Before QEMU installs its signal handlers. */
bool ending_prepare(void);

void ending_note_exit(int status);

#endif
