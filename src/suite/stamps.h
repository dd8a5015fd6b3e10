/* Tells whether a job's result still holds, from the contents of the files that the job read.
 *
 * A result's "files" maps each path to its stamp: a SHA-256, or null where there was nothing. A
 * path that ends in "/" stands for all that is under that folder. */
#ifndef TAKT_SUITE_STAMPS_H
#define TAKT_SUITE_STAMPS_H

#include "profile/profile.h"

#include <jansson.h>
#include <time.h>

/* Remembers each stamp, as many jobs share their files. */
struct stamps;

/* Paths are relative to `directory`, which must outlive the stamps. */
struct stamps *stamps_new(const char *directory);
void stamps_free(struct stamps *stamps);

/* NULL if nothing readable is there. */
const char *stamp_of(struct stamps *stamps, const char *path);

/* Whether the job in `folder` succeeded, with this definition and with the files as they are. */
bool stamps_find_finished(struct stamps *stamps, const char *folder, const json_t *definition);

/* Before a run: a new "files", of all that the definition may name. */
json_t *stamps_take(struct stamps *stamps, const json_t *definition);

/* After it: forgets what the job created, and adds the programs and libraries that it ran. */
void stamps_complete(struct stamps *stamps, json_t *files, const struct profile_run *run,
                     struct timespec start);

/* Forgets the system's own files, which may differ between machines. */
void stamps_drop_system(json_t *files);

#endif
