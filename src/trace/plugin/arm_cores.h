/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Gives QEMU 7.2 the Neoverse V1 and N2 of later releases. */
#ifndef TAKT_TRACE_PLUGIN_ARM_CORES_H
#define TAKT_TRACE_PLUGIN_ARM_CORES_H

/* As the plugin is installed, which is before QEMU looks up its -cpu. */
void arm_cores_add(void);

#endif
