/* Prints a call graph. */
#ifndef TAKT_VIEWS_RENDER_CALLS_H
#define TAKT_VIEWS_RENDER_CALLS_H

#include "views/analysis/call_graph.h"
#include "views/render/output.h"

void render_calls(const struct output *output, const struct call_graph *graph);

#endif
