/* SPDX-License-Identifier: GPL-2.0-or-later */
/* After a fork, QEMU's table of CPUs for plugins still has those of the parent's other threads. It
 * would abort when a new thread of the child's takes one's number. */
#ifndef TAKT_TRACE_PLUGIN_FORKED_CPUS_H
#define TAKT_TRACE_PLUGIN_FORKED_CPUS_H

#include <stdbool.h>

bool forked_cpus_prepare(void);

#endif
