/* Ways into the kernel, and into the program's memory, that signals and bad pointers cannot upset.
 */
#ifndef TAKT_TRACE_RUNTIME_KERNEL_H
#define TAKT_TRACE_RUNTIME_KERNEL_H

#include "trace/agent/stream.h"

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    /* The error of a call that a signal has come before or into. The program makes it again. */
    KERNEL_RESTART = 512
};

/* Each returns the kernel's own result, a negated error if it fails. The first lets other threads
 * run if it waits, and the first two yield to signals. */
int64_t kernel_wait(int64_t number, const uint64_t arguments[6]);
int64_t kernel_try(int64_t number, const uint64_t arguments[6]);
int64_t kernel_call(int64_t number, const uint64_t arguments[6]);

#define KERNEL_CALL(number, ...) kernel_call(number, (const uint64_t[6]){__VA_ARGS__})

/* Each returns false where the kernel would give EFAULT. */
bool copy_from_guest(void *to, uint64_t from, size_t bytes);
bool copy_to_guest(uint64_t to, const void *from, size_t bytes);

/* For signals' handlers. The first sets kernel_has_signal, which its caller is to clear in time.
 * The last returns whether a fault was in one of the copies above, which then fails. */
extern THREAD_LOCAL volatile bool kernel_has_signal;
void kernel_interrupt(ucontext_t *context);
bool kernel_has_just_returned(const ucontext_t *context);
bool kernel_catch(ucontext_t *context);

#endif
