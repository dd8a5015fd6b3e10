/* The estimates of snippets, in every format. */
#ifndef TAKT_VIEWS_RENDER_SNIPPET_H
#define TAKT_VIEWS_RENDER_SNIPPET_H

#include "tools/snippet/outcome.h"
#include "views/render/output.h"

struct snippet_view {
    const struct snippet_set *set;
    const struct snippet_outcome *outcomes;
    size_t count;
    double clock_ghz;
    bool has_timeline; /* the outcomes must then have their details */
};

/* CSV leaves out the CPU's caveat, and no format for people says why a snippet failed. */
void render_snippets(const struct output *output, const struct snippet_view *view);

/* The parts that the above is made of. The last two need an outcome's details. */
void render_snippets_json(const struct output *output, const struct snippet_view *view);
void render_snippet_code(const struct output *output, const struct snippet_view *view,
                         const struct snippet_outcome *outcome);
void render_snippet_timeline(const struct output *output, const struct snippet_view *view,
                             const struct snippet_outcome *outcome);

#endif
