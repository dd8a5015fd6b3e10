/* One trace, delivered to several sinks in turn. They all get the very same words. */
#ifndef TAKT_RUN_SESSION_FAN_OUT_H
#define TAKT_RUN_SESSION_FAN_OUT_H

#include "trace/format/sink.h"

struct fan_out;

struct fan_out *fan_out_new(void);
void fan_out_free(struct fan_out *fan_out);

/* The sinks must have every call, and number their blocks alike. */
void fan_out_add(struct fan_out *fan_out, struct trace_sink sink);

/* Comes once all are added. A lone sink is returned as it is, and so costs nothing. */
struct trace_sink fan_out_sink(struct fan_out *fan_out);

#endif
