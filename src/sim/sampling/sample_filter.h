/* Keeps the outer caches going through a skipped stretch, by passing on only the accesses to lines
 * that were not used lately. */
#ifndef TAKT_SIM_SAMPLING_SAMPLE_FILTER_H
#define TAKT_SIM_SAMPLING_SAMPLE_FILTER_H

#include "sim/model/lookup.h"

struct sample_filter;

struct sample_filter *sample_filter_new(const struct cpu_parameters *cpu, struct lookup *lookup);
void sample_filter_free(struct sample_filter *filter);

/* Lets every line pass once more, so that the caches know which are still in use. */
void sample_filter_forget(struct sample_filter *filter);

/* Takes words of any kind. */
void sample_filter_take(struct sample_filter *filter, const uint64_t *words, const uint64_t *end);

#endif
