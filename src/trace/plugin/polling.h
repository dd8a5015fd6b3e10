/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Recognises a short loop that loads or swaps, and carries no register from one iteration to the
 * next. Once it has gone round, only another thread can end it. On x86-64 and AArch64, and of their
 * common instructions. */
#ifndef TAKT_TRACE_PLUGIN_POLLING_H
#define TAKT_TRACE_PLUGIN_POLLING_H

#include <stdint.h>

enum {
    POLLING_MAX_LENGTH = 16
};

/* The instructions in an iteration of one that starts at `code`, within its page; or 0. */
unsigned polling_loop_length(unsigned elf_machine, const uint8_t *code);

#endif
