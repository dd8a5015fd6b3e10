/* What the runtime keeps of one of the program's threads. */
#ifndef TAKT_TRACE_RUNTIME_THREAD_H
#define TAKT_TRACE_RUNTIME_THREAD_H

#include "trace/agent/stream.h"
#include "trace/translator/guest_state.h"

#include <signal.h>

struct thread {
    struct guest_state state;
    pid_t id;
    uint64_t clear_id, robust_list; /* as set_tid_address and set_robust_list gave them */
    bool has_new_state;             /* its system call has set every register */
    bool has_ended;
    bool is_companion, is_stopped; /* see companion.h */
    struct thread *next;

    uint64_t signal_mask;
    stack_t signal_stack;
};

extern THREAD_LOCAL struct thread self;

/* Those that have not ended. */
extern struct thread *threads;

#endif
