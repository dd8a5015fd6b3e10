/* QEMU with takt's plugin, as a tracer. */
#ifndef TAKT_TRACE_QEMU_QEMU_LAUNCHER_H
#define TAKT_TRACE_QEMU_QEMU_LAUNCHER_H

#include "trace/live/launcher.h"

extern const struct launcher qemu_launcher;

#endif
