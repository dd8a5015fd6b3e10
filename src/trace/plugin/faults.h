/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tells the host at which instruction a fault of memory broke off a block. The plugin API does not
 * say, so this asks QEMU's own unwinder. If that is not exported, it only counts the faults. */
#ifndef TAKT_TRACE_PLUGIN_FAULTS_H
#define TAKT_TRACE_PLUGIN_FAULTS_H

/* Once QEMU has installed its signal handlers. */
void faults_watch(void);

#endif
