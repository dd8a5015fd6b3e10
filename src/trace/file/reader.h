/* A trace file as a source. It is read from start to end, so that it may be a pipe, and nothing in
 * it is trusted. */
#ifndef TAKT_TRACE_FILE_READER_H
#define TAKT_TRACE_FILE_READER_H

#include "trace/source/source.h"

/* Reads as far as the setting. "-" is stdin. Refuses, by name, a file that is foreign or newer. */
struct trace_source *file_source_open(const struct source_options *options, const char *path,
                                      struct error *error);

#endif
