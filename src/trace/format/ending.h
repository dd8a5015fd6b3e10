/* SPDX-License-Identifier: MIT */
/* How a process ends, as it says in its control segment: a kind, and a number in the low byte. */
#ifndef TAKT_TRACE_FORMAT_ENDING_H
#define TAKT_TRACE_FORMAT_ENDING_H

enum {
    WIRE_ENDING_NONE = 0, /* it still runs, has exec'd, or was given no time by SIGKILL */
    WIRE_ENDING_EXIT = 0x100,
    WIRE_ENDING_SIGNAL = 0x200,
    WIRE_ENDING_FAILED_FORK = 0x300,
    WIRE_ENDING_NUMBER = 0xff,
};

#endif
