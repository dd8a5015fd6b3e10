/* Starts a process for the program. */
#ifndef TAKT_TRACE_RUNTIME_FORK_H
#define TAKT_TRACE_RUNTIME_FORK_H

#include "trace/runtime/clone.h"

#define FORK_FLAGS (CLONE_OPTIONS | CLONE_VFORK | CLONE_VM | CLONE_PIDFD)

/* Returns in both. With CLONE_VM, there must be CLONE_VFORK too. */
int64_t fork_process(const struct clone *clone);

/* After each system call, as a child of vfork must pass on what the kernel wrote for it. */
void fork_note_call(int64_t number, const uint64_t arguments[6], int64_t result);

#endif
