/* Saves a trace on its way to a sink. */
#ifndef TAKT_REPLAY_WRITER_H
#define TAKT_REPLAY_WRITER_H

#include "replay/facts.h"

struct trace_writer;

/* Puts itself in front of `sink`. A device or a pipe is written to as the trace comes. */
struct trace_writer *trace_writer_new(const char *path, const struct trace_setting *setting,
                                      struct trace_sink *sink, struct error *error);

/* Ends the file, and only now replaces one that was there. Reports any write that has failed. */
bool trace_writer_finish(struct trace_writer *writer, const struct tracer_result *result,
                         const struct family *family, struct error *error);
void trace_writer_free(struct trace_writer *writer);

#endif
