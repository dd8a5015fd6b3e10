/* SPDX-License-Identifier: MIT */
/* The shared memory segment through which the plugin and the host find each other. The plugin's
 * one argument, control=ID, names it. Like the rings it is marked for removal as soon as it is
 * made: it takes no descriptor in the program, and nothing outlives its users. */
#ifndef TAKT_WIRE_CONTROL_H
#define TAKT_WIRE_CONTROL_H

#include "wire/futex.h"
#include "wire/result.h"
#include "wire/trace.h"

#define CONTROL_ARGUMENT "control="

enum {
    CONTROL_VERSION = 2
}; /* of everything in wire/ */

/* Written by the host before QEMU starts. */
struct control_settings {
    uint32_t version;
    int32_t host_pid;
    int32_t code_ring; /* the segment for wire/code.h's records */
    uint32_t wants_accesses, wants_results;

    /* QEMU starts with a log as its stderr. The program's waits in this descriptor, or is -1. */
    int32_t program_stderr;

    int32_t mmap, munmap, mremap, execve, execveat; /* the guest's system call numbers */
};

enum control_request {
    REQUEST_NONE,
    REQUEST_ASKED,
    REQUEST_ANSWERED
};

struct control {
    struct control_settings settings;

    _Atomic uint32_t doorbell; /* a futex: changes when the host has something to do */
    _Atomic uint32_t host_sleeps;

    _Atomic uint32_t request; /* a futex: a new thread's request for a ring */
    _Atomic int32_t answer;   /* the ring's segment, or -1 */

    _Atomic uint32_t question; /* a futex, like `request`: where is this instruction's result? */
    struct control_instruction {
        uint8_t size, bytes[TRACE_MAX_INSTRUCTION_BYTES];
    } instruction;
    struct result_place place;

    _Atomic uint32_t plugin_loaded;
    _Atomic uint32_t program_started;
    _Atomic int32_t attach_errno; /* why a thread went without its ring */
    _Atomic uint32_t forks;
    _Atomic uint32_t unreturned_execs;
};

/* Safe in a signal handler, but for errno. */
static inline void control_wake_host(struct control *control)
{
    atomic_fetch_add(&control->doorbell, 1);
    if (atomic_load(&control->host_sleeps))
        futex_wake(&control->doorbell);
}

#endif
