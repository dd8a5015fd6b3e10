/* The program's threads. Each is a thread of the runtime, and they take turns: only one at a time
 * runs the program's code, or the runtime's. */
#ifndef TAKT_TRACE_RUNTIME_THREADS_H
#define TAKT_TRACE_RUNTIME_THREADS_H

#include <stdbool.h>
#include <stdint.h>

/* Runs the program that has been loaded. */
_Noreturn void threads_start(uint64_t entry, uint64_t stack_pointer);

#endif
