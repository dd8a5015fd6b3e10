/* What Linux puts on a thread's stack for a signal's handler, and takes back afterwards. */
#ifndef TAKT_TRACE_RUNTIME_SIGNAL_FRAME_H
#define TAKT_TRACE_RUNTIME_SIGNAL_FRAME_H

#include "trace/translator/translator.h"

#define SA_RESTORER 0x04000000

/* As the kernel has it. */
struct action {
    uint64_t handler, flags, restorer, mask;
};

/* Each changes the calling thread's registers, or returns false if its stack is bad. */
bool signal_frame_push(const struct action *action, const struct fault *cause);
bool signal_frame_pop(uint64_t *mask);

/* sigaltstack. */
int64_t signal_frame_set_stack(const uint64_t arguments[6]);

#endif
