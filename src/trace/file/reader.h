/* Reads a trace file from start to end, so that it may be a pipe. It trusts nothing in it. */
#ifndef TAKT_TRACE_FILE_READER_H
#define TAKT_TRACE_FILE_READER_H

#include "trace/file/facts.h"
#include "trace/file/feed.h"

struct trace_reader;

/* Reads as far as the setting. "-" is stdin. Refuses, by name, a file that is foreign or newer. */
struct trace_reader *trace_reader_open(const char *path, struct error *error);
void trace_reader_close(struct trace_reader *reader);

const struct trace_setting *trace_reader_setting(const struct trace_reader *reader);

/* Where a replay goes. */
struct replay {
    struct feed *feed;
    struct process_tree *process_tree; /* with the first process alone */
    struct tracer_result *result;
    GPtrArray *warnings;
    const bool *has_enough; /* the rest is left unread once the sink sets it */
};

/* Delivers the rest of the file. Every thread has ended afterwards, even if this fails. */
bool trace_reader_replay(struct trace_reader *reader, const struct replay *replay,
                         struct error *error);

#endif
