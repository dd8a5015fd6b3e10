/* Explains a SIGILL: an emulator lacks some instructions that real processors have. */
#ifndef TAKT_RUN_SESSION_ILLEGAL_H
#define TAKT_RUN_SESSION_ILLEGAL_H

#include "sim/driver/simulation.h"
#include "trace/source/source.h"

/* A sentence on the instruction at which a thread stopped, to be freed with g_free; or NULL. */
char *illegal_explain(const struct simulation *simulation, const struct trace_source *source);

#endif
