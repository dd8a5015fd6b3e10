/* A stamp sums up what a job could learn of a path, in one of the ways of trace/format/watch.h. */
#ifndef TAKT_TOOLS_SUITE_STAMPS_H
#define TAKT_TOOLS_SUITE_STAMPS_H

#include "trace/format/watch.h"

#include <jansson.h>

/* Remembers each stamp, as many jobs share their files. */
struct stamps;

/* Paths are relative to `directory`, which must outlive the stamps. */
struct stamps *stamps_new(const char *directory);
void stamps_free(struct stamps *stamps);

/* A digest; for a folder's listing, an object with a key for each entry. NULL where what the job
 * gets cannot be known, as from a pipe. It lives as long as the stamps. */
json_t *stamp_of(struct stamps *stamps, enum watch_event aspect, const char *path);

/* The same as a new reference, which is taken afresh. */
json_t *stamp_take(const char *directory, enum watch_event aspect, const char *path);

/* The key of a name in a listing's stamp. */
char *stamp_key_of(const char *name);

#endif
