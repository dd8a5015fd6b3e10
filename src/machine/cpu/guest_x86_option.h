/* Reads QEMU's -cpu option for x86-64, as in "qemu64,vendor=GenuineIntel,+avx,sse4.2=on". */
#ifndef TAKT_MACHINE_CPU_GUEST_X86_OPTION_H
#define TAKT_MACHINE_CPU_GUEST_X86_OPTION_H

#include "machine/cpu/guest_x86_features.h"

/* `max` has the features of `host`, and `host` its identity too. Any other model is the core that
 * it is named for. */
bool guest_x86_read_option(struct x86_cpu *cpu, const char *option, const struct x86_cpu *host,
                           struct error *error);

#endif
