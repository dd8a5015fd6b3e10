/* Follows a running job's uses of paths, and tells its inputs from its own work. */
#ifndef TAKT_TOOLS_SUITE_JOURNAL_H
#define TAKT_TOOLS_SUITE_JOURNAL_H

#include "tools/suite/inputs.h"

struct journal;

/* Paths are relative to `directory`, which must outlive the journal. */
struct journal *journal_new(const char *directory);
void journal_free(struct journal *journal);

void journal_note(struct journal *journal, enum watch_event event, const char *path);

/* Once the job has ended: a new object with its "inputs" (inputs.h), and the paths that it has
 * "written", resolved and escaped. If its inputs are not known, `*doubt` is set to the reason. */
json_t *journal_close(struct journal *journal, const char **doubt);

#endif
