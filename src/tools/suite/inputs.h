/* What a job's result rests on: an array, with an object for each way in which it used a path.
 *
 *   "use", "path"  an aspect's name, and the path as the job spelt it, with C's escapes
 *   "stamp"        what it found there (stamps.h)
 *   "left"         if the job changed that, what it left. The result holds for either
 *   "left_status"  if it had read what it changed: equal contents from another hand are new input
 *   "own"          for a listing, the keys of the entries that jobs created or removed */
#ifndef TAKT_TOOLS_SUITE_INPUTS_H
#define TAKT_TOOLS_SUITE_INPUTS_H

#include "tools/suite/stamps.h"

#include <glib.h>
#include <stdbool.h>

json_t *input_new(enum watch_event aspect, const char *path, json_t *stamp);

/* Records the path's present state as the job's own work. */
void input_note_left(json_t *input, struct stamps *stamps, bool was_read);

/* For a listing: passes over those changes whose paths are keys of `written`. Returns whether there
 * were any. */
bool input_excuse_entries(json_t *input, struct stamps *stamps, GHashTable *written);

/* Takes in what jobs wrote beside this one, or after it. `written` maps each such path, resolved,
 * to its writer; `self` is the value there for what this job alone wrote, or NULL if it did not
 * run with them. Returns whether the
 * inputs changed. */
bool inputs_settle(json_t *inputs, struct stamps *stamps, GHashTable *written, const void *self);

bool inputs_are_unchanged(const json_t *inputs, struct stamps *stamps);

#endif
