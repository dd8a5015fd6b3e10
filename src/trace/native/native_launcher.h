/* takt's own translator, which runs x86-64 programs on the host's processor, as a tracer. */
#ifndef TAKT_TRACE_NATIVE_NATIVE_LAUNCHER_H
#define TAKT_TRACE_NATIVE_NATIVE_LAUNCHER_H

#include "trace/live/launcher.h"

extern const struct launcher native_launcher;

/* Whether the host can run programs of that architecture under it. */
bool native_runs(const struct arch *arch);

/* To be freed by g_free. */
char *native_find_runtime(struct error *error);

#endif
