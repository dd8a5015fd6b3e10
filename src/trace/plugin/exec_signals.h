/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps the guest's signals across an exec. */
#ifndef TAKT_TRACE_PLUGIN_EXEC_SIGNALS_H
#define TAKT_TRACE_PLUGIN_EXEC_SIGNALS_H

#include "trace/agent/exec.h"

void exec_unless_signalled(const struct exec_call *call);

/* In the new QEMU: lets in the signals that the exec has held back. */
void exec_restore_mask(void);

#endif
