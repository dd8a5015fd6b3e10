/* A text of the user's, under the name by which errors point to it. */
#ifndef TAKT_TOOLS_SNIPPET_SOURCE_H
#define TAKT_TOOLS_SNIPPET_SOURCE_H

#include "base/error.h"

#include <glib.h>

struct source {
    char *name; /* a path, or an option such as "--var" */
    char *text;
};

struct source *source_new(const char *name, const char *text);

/* The text has no byte-order mark, and its lines end in "\n". */
struct source *source_read(const char *path, struct error *error);

/* Sources are shared, and freed with their last reference. */
struct source *source_ref(struct source *source);
void source_unref(void *source);

#endif
