/* Shares a guest CPU's option (machine/cpu/guest.h) between QEMU and the plugin, which supplies
 * what that release of QEMU cannot. */
#ifndef TAKT_TRACE_QEMU_QEMU_CPU_H
#define TAKT_TRACE_QEMU_QEMU_CPU_H

#include "machine/isa/arch.h"

#include <glib.h>

/* Returns QEMU's -cpu, for g_free, and appends the plugin's arguments to `plugin`. */
char *qemu_cpu_option(const char *guest_cpu, const struct arch *arch, int release, GString *plugin);

#endif
