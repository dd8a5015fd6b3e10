/* The CPU that a program is shown, which may also decide its tracer. */
#ifndef TAKT_TRACE_COMMAND_GUEST_CHOICE_H
#define TAKT_TRACE_COMMAND_GUEST_CHOICE_H

#include "machine/cpu/guest_native.h"
#include "trace/live/launcher.h"

/* Sets the guest's fields of `setting`, and `guest_cpu` in `tracing`. With `may_switch`, changes
 * the tracer in both to QEMU if the host lacks a feature that the program must see. */
bool guest_choice_make(struct trace_setting *setting, struct tracer_options *tracing,
                       const struct guest_wish *wish, bool may_switch, struct error *error);

#endif
