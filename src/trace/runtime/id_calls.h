/* Translates the IDs of trace/runtime/ids.h where they cross system calls. */
#ifndef TAKT_TRACE_RUNTIME_ID_CALLS_H
#define TAKT_TRACE_RUNTIME_ID_CALLS_H

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdint.h>

/* A call as the kernel is to get it, with copies of what its arguments point to. */
struct id_call {
    uint64_t arguments[6];
    union {
        char path[PATH_MAX];
        int32_t id;
        struct f_owner_ex owner;
        struct sigevent event;
        struct {
            uint32_t version;
            int32_t id;
        } capabilities;
    };
};

void id_calls_enter(int64_t number, const uint64_t given[6], struct id_call *call);

/* Returns the result that the program is to see. */
int64_t id_calls_leave(int64_t number, const uint64_t given[6], const struct id_call *call,
                       int64_t result);

#endif
