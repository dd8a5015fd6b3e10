/* For a table whose columns vary: one function names each column beside its cell, so that the two
 * cannot get out of step. It is called once to collect the columns, and then for each row. */
#ifndef TAKT_VIEWS_RENDER_LAYOUT_H
#define TAKT_VIEWS_RENDER_LAYOUT_H

#include "views/render/table.h"

#include <glib.h>

/* Set one of the two. */
struct layout {
    GArray *columns; /* of struct column */
    struct cell *cells;
};

static inline void layout_put(struct layout *layout, struct column column, struct cell cell)
{
    if (layout->cells)
        *layout->cells++ = cell;
    else
        g_array_append_val(layout->columns, column);
}

/* A column for CSV and JSON only. */
static inline void layout_field(struct layout *layout, const char *key, enum column_kind kind,
                                struct cell cell)
{
    layout_put(layout, (struct column){.key = key, .kind = kind}, cell);
}

/* A column for text and Markdown only. */
static inline void layout_show(struct layout *layout, const char *title, enum column_kind kind,
                               struct cell cell)
{
    layout_put(layout, (struct column){.title = title, .kind = kind}, cell);
}

#endif
