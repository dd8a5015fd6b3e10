/* Prints a call graph. */
#ifndef TAKT_RENDER_CALLS_H
#define TAKT_RENDER_CALLS_H

#include "analysis/call_graph.h"
#include "render/output.h"

void render_calls(const struct output *output, const struct call_graph *graph);

#endif
