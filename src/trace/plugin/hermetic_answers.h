/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Has QEMU give trace/agent/hermetic.h's answers, by replacing the functions of libc that it calls.
 */
#ifndef TAKT_TRACE_PLUGIN_HERMETIC_ANSWERS_H
#define TAKT_TRACE_PLUGIN_HERMETIC_ANSWERS_H

#include "trace/format/code.h"
#include "trace/plugin/qemu_api.h"

/* For any run, after threads_prepare. */
bool answers_show_cores(void);

/* After that and hermetic_prepare. */
bool answers_prepare(void);

void answers_watch_block(struct qemu_plugin_tb *translated, const struct code_block_record *block);

#endif
