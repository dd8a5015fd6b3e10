/* SPDX-License-Identifier: MIT */
/* The shared memory segment through which the host and one program in one process talk. The
 * plugin's one argument, control=ID, names it. Like the rings it is marked for removal as soon as
 * it is made: it takes no descriptor in the program, and nothing outlives its users. */
#ifndef TAKT_TRACE_FORMAT_CONTROL_H
#define TAKT_TRACE_FORMAT_CONTROL_H

#include "trace/format/call_rules.h"
#include "trace/format/command_text.h"
#include "trace/format/cpuid_table.h"
#include "trace/format/doorbell.h"
#include "trace/format/ending.h"
#include "trace/format/hermetic.h"
#include "trace/format/result.h"
#include "trace/format/shortfalls.h"
#include "trace/format/stack.h"
#include "trace/format/trace.h"

#include <signal.h>

#define CONTROL_ARGUMENT "control="

enum {
    CONTROL_VERSION = 9
}; /* of everything in wire/ */

/* Written by the host before QEMU starts. */
struct control_settings {
    uint32_t version;
    int32_t doorbell;  /* the segment for trace/format/doorbell.h */
    int32_t pulse;     /* one that only the host attaches, and so vanishes with it */
    int32_t id_map;    /* in a hermetic run, that for trace/format/id_map.h */
    int32_t code_ring; /* the segment for trace/format/code.h's records */
    uint32_t wants_accesses, wants_results, wants_system_calls, is_hermetic;
    uint32_t cores;                 /* that the program is told of; 0 for the host's */
    uint32_t has_origin;            /* a hermetic run has; else clocks and random bytes are real */
    struct run_origin origin;       /* its state is that at the program's start */
    struct stack_limit stack_limit; /* that the program is told of */
    uint64_t stack_bytes;           /* that QEMU is told to map */

    /* RLIMIT_AS and RLIMIT_DATA, if the program before has set them under the native tracer. */
    struct memory_limit {
        uint32_t is_set;
        struct stack_limit bytes;
    } space_limit, data_limit;

    /* QEMU starts with a log as its stderr. The program's waits in this descriptor, or is -1. */
    int32_t program_stderr;

    uint32_t elf_machine;
    uint32_t word_bytes, is_big_endian;             /* of the guest's pointers */
    int32_t mmap, munmap, mremap, execve, execveat; /* the guest's system call numbers */
    struct call_rules rules;

    struct cpuid_table cpuid; /* for the native tracer */
};

enum control_request {
    REQUEST_NONE,
    REQUEST_ASKED,
    REQUEST_ANSWERED
};

enum control_wish {
    WISH_RING,      /* for a new thread */
    WISH_CHILD,     /* a control segment for the child of a fork that is about to happen */
    WISH_SUCCESSOR, /* one for the program in `command`, which gets QEMU's command in its place */
};

struct control {
    struct control_settings settings;

    _Atomic uint32_t request; /* a futex */
    _Atomic uint32_t wish;
    _Atomic int32_t asker, asking_ring; /* a process, and the segment of the thread that forks */
    _Atomic int32_t answer;             /* a segment, or -1 */

    _Atomic uint32_t question; /* a futex, like `request`: where is this instruction's result? */
    struct control_instruction {
        uint8_t size, bytes[TRACE_MAX_INSTRUCTION_BYTES];
    } instruction;
    struct result_place place;

    _Atomic uint32_t
        plugin_loaded; /* from then on, the segment is attached until the program ends */
    _Atomic uint32_t program_started;
    _Atomic uint32_t ending; /* as in trace/format/ending.h */
    _Atomic uint32_t unreturned_execs;
    _Atomic uint32_t unplaced_faults; /* that broke off a block, QEMU would not say where */
    _Atomic uint32_t leaks;           /* a bit for each hermetic_leak */
    struct shortfalls shortfalls;

    _Atomic uint32_t has_threads;
    _Atomic uint64_t tickets; /* how many its threads have taken */

    /* Left by the program before, which blocks every signal across its exec. */
    uint32_t has_mask_after_exec;
    sigset_t mask_after_exec;

    struct command_text command;
};

#endif
