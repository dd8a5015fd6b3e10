/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Ends this process soon after takt has gone. Linux does that only for takt's own child. */
#ifndef TAKT_TRACE_PLUGIN_WATCHDOG_H
#define TAKT_TRACE_PLUGIN_WATCHDOG_H

/* Once in each process, as a fork keeps no other thread. */
void watchdog_start(void);

#endif
