/* The program's threads. Each is a thread of the runtime, and they take turns: only one at a time
 * runs the program's code, or the runtime's. */
#ifndef TAKT_TRACE_RUNTIME_THREADS_H
#define TAKT_TRACE_RUNTIME_THREADS_H

#include "trace/runtime/clone.h"

/* Runs the program that has been loaded. */
_Noreturn void threads_start(uint64_t entry, uint64_t stack_pointer);

/* Returns the new thread's ID, or a negated error. */
int64_t threads_clone(const struct clone *clone, bool is_companion);

/* The first ends the calling thread once its system call is over. */
void threads_exit(int status);
_Noreturn void threads_exit_all(int status);

#endif
