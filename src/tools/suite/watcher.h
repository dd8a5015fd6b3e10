/* The worker's end of trace/format/watch.h: a thread that puts what a job tells it in a journal. */
#ifndef TAKT_TOOLS_SUITE_WATCHER_H
#define TAKT_TOOLS_SUITE_WATCHER_H

#include "base/error.h"
#include "tools/suite/journal.h"

struct watcher;

/* Names the segment in this process's environment, for the `takt run` that it starts next. The
 * journal is the watcher's until it stops. */
struct watcher *watcher_start(struct journal *journal, struct error *error);

/* Frees it. Returns why the journal may lack some of the job's inputs, or NULL. */
const char *watcher_stop(struct watcher *watcher);

#endif
