/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sees to it that QEMU ends with a notice, by trace/agent/ending.h. */
#ifndef TAKT_TRACE_PLUGIN_NOTICES_H
#define TAKT_TRACE_PLUGIN_NOTICES_H

#include <stdbool.h>

/* Before QEMU installs its signal handlers. */
bool notices_prepare(void);

#endif
