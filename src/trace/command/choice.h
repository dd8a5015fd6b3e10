/* Which tracer runs a program. */
#ifndef TAKT_TRACE_COMMAND_CHOICE_H
#define TAKT_TRACE_COMMAND_CHOICE_H

#include "trace/live/launcher.h"

/* Gives the default of --tracer. The native tracer is still used only where it can be. */
#define TRACER_VARIABLE "TAKT_TRACER"

/* What --tracer takes, and then NULL. */
extern const char *const tracer_names[];

/* `asked` and `qemu` are the values of --tracer and --qemu; each may be NULL. */
const struct launcher *tracer_choose(const struct arch *arch, const char *asked, const char *qemu,
                                     struct error *error);

#endif
