/* The trace's property that tells how each process ended. */
#ifndef TAKT_TRACE_FILE_ENDINGS_H
#define TAKT_TRACE_FILE_ENDINGS_H

#include "trace/file/facts.h"

#define ENDINGS_KEY "endings"

void process_endings_write(const struct process_tree *process_tree, property_writer *write,
                           void *context);

/* `values` are all of the property's, in order. */
bool process_endings_read(struct process_tree *process_tree, char *const *values,
                          struct error *error);

#endif
