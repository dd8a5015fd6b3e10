/* The arguments of clone. */
#ifndef TAKT_TRACE_RUNTIME_CLONE_H
#define TAKT_TRACE_RUNTIME_CLONE_H

#include "trace/runtime/kernel.h"
#include "trace/runtime/thread.h"

#include <sched.h>

/* Those that a thread and a process may both have. */
#define CLONE_OPTIONS                                                                              \
    (CLONE_SETTLS | CLONE_PARENT_SETTID | CLONE_CHILD_SETTID | CLONE_CHILD_CLEARTID |              \
     CLONE_DETACHED | CLONE_UNTRACED | CLONE_PTRACE | CLONE_IO | CLONE_SYSVSEM)

struct clone {
    uint64_t flags, stack, parent_id, child_id, tls;
    int32_t shown_id; /* the child's, from ids_reserve */
};

/* In the child, whose registers are a copy of its parent's. */
void clone_start_child(const struct clone *clone);

void clone_tell_parent(const struct clone *clone, pid_t child);

#endif
