/* Which inlined calls an object's code came from, by its debug information. */
#ifndef TAKT_SYMBOLS_INLINING_H
#define TAKT_SYMBOLS_INLINING_H

#include "symbols/line_table.h"

#include <glib.h>

/* See object_inlined_calls(). */
GPtrArray *inlining_find(struct line_table *lines, const uint64_t *addresses, size_t count,
                         const struct inlined_call **innermost);

#endif
