/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tells the host when QEMU aborts for lack of memory, which would pass for the program's crash. */
#ifndef TAKT_TRACE_PLUGIN_OUT_OF_MEMORY_H
#define TAKT_TRACE_PLUGIN_OUT_OF_MEMORY_H

/* Once QEMU has installed its signal handlers. */
void out_of_memory_watch(void);

#endif
