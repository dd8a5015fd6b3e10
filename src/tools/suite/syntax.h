/* The form of a suite file: its JSON, its keys and their types. */
#ifndef TAKT_TOOLS_SUITE_SYNTAX_H
#define TAKT_TOOLS_SUITE_SYNTAX_H

#include "base/error.h"

#include <jansson.h>

/* Returns a document in which every key is known and of its type, and none is missing. */
json_t *suite_syntax_read(const char *path, struct error *error);

#endif
