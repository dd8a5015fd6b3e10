/* One symbol's lines, in each format. Private to views/render/annotation*.c. */
#ifndef TAKT_VIEWS_RENDER_ANNOTATION_LISTING_H
#define TAKT_VIEWS_RENDER_ANNOTATION_LISTING_H

#include "views/analysis/annotation.h"
#include "views/render/output.h"

#include <glib.h>

struct listing {
    const struct annotation *annotation;
    GPtrArray *lines; /* those of its lines that are to be shown */
    enum annotation_order order;
    metric_set modelled;
    const char *side; /* "base" or "new"; NULL for a lone profile */
    bool is_first;    /* in the output */
};

/* Text or Markdown. */
void listing_print_text(const struct listing *listing, const struct output *output);

/* CSV, or an element of JSON's `functions`. */
void listing_print_data(const struct listing *listing, const struct output *output);

#endif
