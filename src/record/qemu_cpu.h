/* Shares a guest CPU's option (cpu/guest.h) between QEMU and the plugin, which supplies what that
 * release of QEMU cannot. */
#ifndef TAKT_RECORD_QEMU_CPU_H
#define TAKT_RECORD_QEMU_CPU_H

#include "isa/arch.h"

#include <glib.h>

/* Returns QEMU's -cpu, for g_free, and appends the plugin's arguments to `plugin`. */
char *qemu_cpu_option(const char *guest_cpu, const struct arch *arch, int release, GString *plugin);

#endif
