/* The JSON of `takt values`, which nests too deeply for a table. */
#ifndef TAKT_VIEWS_RENDER_VALUES_JSON_H
#define TAKT_VIEWS_RENDER_VALUES_JSON_H

#include "views/render/values.h"

void render_values_json(const struct output *output, const struct values_report *values);

#endif
