/* The pieces that reports and diffs share: costs, and the facts of a run. */
#ifndef TAKT_VIEWS_RENDER_COSTS_H
#define TAKT_VIEWS_RENDER_COSTS_H

#include "profile/profile.h"
#include "profile/sampling.h"
#include "views/render/layout.h"

/* To collect a layout's columns with. */
extern const struct profile_row blank_row;

/* JSON's `totals`, the same for a part of a run, and `stalls`. */
json_t *json_metrics(const struct costs *costs, metric_set modelled);
json_t *json_row_metrics(const struct costs *costs, metric_set modelled);
json_t *json_stalls(const struct costs *costs, metric_set modelled);

/* An object that says what ran, and how. */
json_t *json_run(const struct profile_run *run, const struct profile_cpu *cpu);

/* Null unless the run was sampled. */
json_t *json_sampling(const struct sampling *sampling, const struct profile_cpu *cpu);

/* The misses, mispredicts and faults among `modelled`, as listings show them. Returns how many. */
size_t list_events(metric_set modelled, enum metric events[METRIC_COUNT]);

/* A count, or a time if the metric is one. */
struct cell cell_metric(enum metric metric, int64_t amount);

/* A field for each metric that a part of a run has, or that its totals have. `group` may be NULL.
 */
void layout_metrics(struct layout *layout, const char *group, const struct costs *costs,
                    metric_set modelled);
void layout_totals(struct layout *layout, const char *group, const struct costs *costs,
                   metric_set modelled);

/* The group `stalls`. */
void layout_stalls(struct layout *layout, const struct costs *costs, metric_set modelled);

/* The fields `object`, `file` and `line`. */
void layout_origin(struct layout *layout, const struct profile_row *row);

/* "sort.c:41", or else the object's name. The text lives in `scratch`. */
const char *brief_origin(const struct profile_row *row, GString *scratch);

/* Not finite without cycles. */
double instructions_per_cycle(const struct costs *costs);

/* Lists the stalls whose amount is not 0, the largest first. Returns how many there are. */
size_t rank_stalls(const uint64_t amounts[STALL_COUNT], enum stall ranked[STALL_COUNT]);

/* The cycles lost to coherence misses, and the share of all from which they are pointed out. */
uint64_t coherence_cycles(const struct profile_cpu *cpu);
#define NOTABLE_COHERENCE 0.02

/* As in "lost to mispredicts". */
const char *stall_phrase(enum stall stall);

#endif
