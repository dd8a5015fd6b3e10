/* Prints annotated functions. */
#ifndef TAKT_VIEWS_RENDER_ANNOTATION_H
#define TAKT_VIEWS_RENDER_ANNOTATION_H

#include "views/analysis/annotation_choice.h"
#include "views/render/output.h"

enum annotation_content {
    CONTENT_BOTH,
    CONTENT_SOURCE, /* but for instructions whose source cannot be shown */
    CONTENT_ASSEMBLY,
};

struct annotation_style {
    enum annotation_order order;
    enum annotation_content content;
};

/* The whole of `takt annotate`. The output's `top` counts functions. CSV has no place for warnings,
 * so each is added to `warnings` once, as a new string. */
void render_annotations(const struct output *output, const struct annotation_choice *choice,
                        struct annotation_style style, GPtrArray *warnings);

#endif
