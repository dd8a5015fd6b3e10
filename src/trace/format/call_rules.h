/* SPDX-License-Identifier: MIT */
/* How to read each of an architecture's system calls. The host makes these from their names. */
#ifndef TAKT_TRACE_FORMAT_CALL_RULES_H
#define TAKT_TRACE_FORMAT_CALL_RULES_H

#include <stdbool.h>
#include <stdint.h>

/* Each comment says what the rule's `argument` is. */
enum call_form {
    FORM_PLAIN,
    FORM_SOCKETCALL,
    FORM_IPC,
    FORM_CLONE, /* the flags */
    FORM_CLONE3,

    FORM_BUFFER, /* these three: a position in the file, or 0 for none */
    FORM_VECTOR,
    FORM_MESSAGE,
    FORM_MESSAGES,
    FORM_TRANSFER, /* the descriptor that is written */
    FORM_LIST,
    FORM_RANDOM,
    FORM_NEW_DESCRIPTOR,
    FORM_PIPE,
    FORM_SOCKET_PAIR,
    FORM_CONNECT, /* 1 if it accepts */

    FORM_PATH, /* these five: the path */
    FORM_OPEN,
    FORM_OPEN_HOW,
    FORM_CREAT,
    FORM_MAKE,
    FORM_CLOSE, /* it has no path, but may free a file as unlink does */

    FORM_MAP,
    FORM_MAP_PAGES,
    FORM_RANGE,
    FORM_REMAP,
    FORM_ADVISE,
    FORM_BREAK,
    FORM_ATTACH,
    FORM_DETACH,

    FORM_SLEEP, /* these seven: the timeout, or 0 for none unless it is FORM_SLEEP */
    FORM_CLOCK_SLEEP,
    FORM_TIMED_WAIT,
    FORM_FUTEX,
    FORM_POLL,
    FORM_SELECT,
    FORM_EPOLL,
    FORM_REAP, /* a siginfo_t, or 0 if the child is the result */
    FORM_PAUSE,
    FORM_GET_CLOCK,
    FORM_GET_TIME_OF_DAY,
    FORM_GET_SECONDS,
    FORM_ALARM,
    FORM_INTERVAL_TIMER,
    FORM_TIMER_DESCRIPTOR,
};

enum rule_trait {
    RULE_AT = 1 << 0,       /* a directory's descriptor comes before the path */
    RULE_WIDE = 1 << 1,     /* its structure has 64-bit fields, whatever the word */
    RULE_MICRO = 1 << 2,    /* the timeout is a timeval */
    RULE_MILLI = 1 << 3,    /* or an int */
    RULE_INDIRECT = 1 << 4, /* the first argument points to them all */
};

struct call_rule {
    uint8_t class, form, argument, traits;
};

enum {
    RULED_CALLS = 512,
    RULED_SOCKET_CALLS = 21,
};

struct call_rules {
    uint32_t first_number;
    uint32_t word_bytes;
    bool is_big_endian;
    bool aligns_pairs;                /* an argument of two words starts at an even one */
    uint32_t timed_out, no_such_call; /* errors */
    uint32_t open_create;
    uint32_t map_anonymous, map_populated, map_stack, map_huge; /* any of these bits */
    struct call_rule calls[RULED_CALLS], socket_calls[RULED_SOCKET_CALLS];
};

#endif
