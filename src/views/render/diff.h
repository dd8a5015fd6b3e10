/* Prints what changed. Each function takes one or more comparisons, which share their base. */
#ifndef TAKT_VIEWS_RENDER_DIFF_H
#define TAKT_VIEWS_RENDER_DIFF_H

#include "views/analysis/limit.h"
#include "views/render/output.h"

/* Text or Markdown: the answer, then the causes and the functions that moved. */
void render_diff_text(const struct output *output, const struct comparison *comparisons,
                      size_t count);

/* JSON or CSV, with every function. CSV has no place for warnings and verdicts. */
void render_diff_data(const struct output *output, const struct comparison *comparisons,
                      size_t count);

/* A sentence, to be freed with g_free. */
char *describe_verdict(const struct verdict *verdict);

#endif
