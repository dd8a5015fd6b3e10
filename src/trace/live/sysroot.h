/* Where a dynamic program's loader and libraries are. */
#ifndef TAKT_TRACE_LIVE_SYSROOT_H
#define TAKT_TRACE_LIVE_SYSROOT_H

#include "trace/live/program.h"

#include <limits.h>

/* QEMU's own way to name a sysroot, which users of cross compilers often have set. */
#define SYSROOT_VARIABLE "QEMU_LD_PREFIX"

/* Whether that variable names a directory which suits the program. As in QEMU, one that is for
 * another architecture is passed over. */
bool sysroot_is_from_variable(const struct program *program);

/* Checks the sysroot that is `requested`, or with NULL finds one, first in that variable. Empty
 * means that none is needed. */
bool sysroot_choose(const struct program *program, const char *requested, char sysroot[PATH_MAX],
                    struct error *error);

#endif
