/* The picture of an instruction's way through the pipeline, with a character for each cycle. */
#ifndef TAKT_VIEWS_RENDER_TIMELINE_H
#define TAKT_VIEWS_RENDER_TIMELINE_H

#include "sim/steady_state/steady.h"
#include "views/render/output.h"

void timeline_print_legend(const struct output *output);

/* Draws `width` cycles, from `first`. No newline follows. */
void timeline_draw(FILE *file, const struct timeline_row *row, uint64_t first, unsigned width);

#endif
