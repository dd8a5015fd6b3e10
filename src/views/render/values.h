/* Prints what instructions computed. */
#ifndef TAKT_VIEWS_RENDER_VALUES_H
#define TAKT_VIEWS_RENDER_VALUES_H

#include "views/analysis/values.h"
#include "views/render/output.h"

void render_values(const struct output *output, const struct values_report *values);

/* What is capped or missing, as texts. CSV has no place for them. */
GPtrArray *values_warnings(const struct values_report *values);

#endif
