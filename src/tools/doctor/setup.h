/* Builds QEMUs with plugins into the user's cache, where qemu_find looks first. */
#ifndef TAKT_TOOLS_DOCTOR_SETUP_H
#define TAKT_TOOLS_DOCTOR_SETUP_H

#include "base/error.h"
#include "machine/isa/arch.h"

#include <glib.h>

/* `archs` holds struct arch. The build tells of its steps, and of a failure, on stderr. */
bool setup_build(const GPtrArray *archs, struct error *error);

#endif
