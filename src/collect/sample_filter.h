/* Keeps the outer caches going through a skipped stretch, by passing on only the accesses to lines
 * that were not used lately. */
#ifndef TAKT_COLLECT_SAMPLE_FILTER_H
#define TAKT_COLLECT_SAMPLE_FILTER_H

#include "model/lookup.h"

struct sample_filter;

struct sample_filter *sample_filter_new(const struct cpu_parameters *cpu, struct lookup *lookup);
void sample_filter_free(struct sample_filter *filter);

/* Takes words of any kind. With `is_coarse` it passes on only what the last level needs. */
void sample_filter_take(struct sample_filter *filter, const uint64_t *words, const uint64_t *end,
                        bool is_coarse);

#endif
