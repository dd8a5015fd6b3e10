/* The stack that a program starts with. It is laid out as QEMU's, so that the two tracers agree. */
#ifndef TAKT_TRACE_RUNTIME_FIRST_STACK_H
#define TAKT_TRACE_RUNTIME_FIRST_STACK_H

#include "trace/runtime/loader.h"

struct byte_range {
    uint64_t start, end;
};

struct first_stack {
    uint64_t pointer;
    struct byte_range arguments, environment, auxiliary_vector;
};

extern struct first_stack first_stack;

/* Returns false, with errno, if there is no room. */
bool first_stack_build(uint64_t bytes, const struct loaded_program *program, const char *path,
                       char *const *arguments, char *const *environment);

/* After the program has changed its limit, lets the stack grow as far as that. */
void first_stack_follow_limit(void);

#endif
