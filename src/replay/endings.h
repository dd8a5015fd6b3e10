/* The trace's property that tells how each process ended. */
#ifndef TAKT_REPLAY_ENDINGS_H
#define TAKT_REPLAY_ENDINGS_H

#include "replay/facts.h"

#define ENDINGS_KEY "endings"

void process_endings_write(const struct family *family, property_writer *write, void *context);

/* `values` are all of the property's, in order. */
bool process_endings_read(struct family *family, char *const *values, struct error *error);

#endif
