/* The result of `measure --noise`. CSV holds the table of methods alone. */
#ifndef TAKT_VIEWS_RENDER_NOISE_H
#define TAKT_VIEWS_RENDER_NOISE_H

#include "host/measure/noise.h"
#include "views/render/output.h"

void noise_print(const struct noise *noise, const struct output *output);

/* Draws a distribution of ticks as bars, for people. The slowest 1% share the last bar. Rows are
 * whole numbers of the counter's `step`, so that none is empty by construction. */
void noise_print_distribution(const struct histogram *histogram, uint64_t step,
                              const struct output *output);

#endif
