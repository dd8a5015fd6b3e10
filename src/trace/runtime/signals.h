/* The program's signals. Each is caught for it, and delivered between two of its blocks. */
#ifndef TAKT_TRACE_RUNTIME_SIGNALS_H
#define TAKT_TRACE_RUNTIME_SIGNALS_H

#include "trace/translator/translator.h"

void signals_prepare(void);

/* A thread starts with every signal blocked, and its mask and stack set in `self`. The runtime's
 * handlers are to run on `stack`. */
void signals_start_thread(void *stack, size_t bytes);
void signals_end_thread(void);

/* Each starts the program's handler, or does what is done without one. */
void signals_deliver_caught(void);
void signals_deliver_fault(const struct fault *fault);

int64_t signals_set_action(const uint64_t arguments[6]);
int64_t signals_set_mask(const uint64_t arguments[6]);
int64_t signals_get_pending(const uint64_t arguments[6]);
int64_t signals_take(const uint64_t arguments[6]);
int64_t signals_return(void);

/* Around a call that waits under a mask of its own. The first returns false if a signal has
 * interrupted it already. */
bool signals_begin_wait(uint64_t mask);
void signals_end_wait(int64_t result);

/* After pthread_create, whose first call takes a signal for the runtime's own C library. */
void signals_reclaim(void);

/* Around the start of a thread or a process. What was caught stays with the parent. */
void signals_block(void);
void signals_forget_caught(void);

/* Around an exec. The first blocks every signal and gives the program's own mask, unless a signal
 * has been caught already, which must be delivered first. */
bool signals_hold(uint64_t *mask);
void signals_release(void);

#endif
