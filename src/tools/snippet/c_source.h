/* The C file that puts a snippet in a loop. The loop counts in inline assembly, between the labels
 * takt_latch and takt_done, so all else in it is the snippet's. */
#ifndef TAKT_TOOLS_SNIPPET_C_SOURCE_H
#define TAKT_TOOLS_SNIPPET_C_SOURCE_H

#include "tools/snippet/context.h"

/* A user's `main` is compiled under this name. */
#define RENAMED_MAIN "takt_main"

/* Without `has_code` the loop is empty. To be freed with g_free. */
char *c_source(const struct arch *arch, const struct recipe *recipe, bool has_code);

#endif
