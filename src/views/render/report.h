/* Prints a report. */
#ifndef TAKT_VIEWS_RENDER_REPORT_H
#define TAKT_VIEWS_RENDER_REPORT_H

#include "views/analysis/report.h"
#include "views/render/output.h"

/* The name of the largest stall; NULL without cycles. */
const char *main_cause(const struct costs *costs);

/* What to say before one of a run's warnings. */
const char *warning_prefix(const struct profile_run *run, const char *const *warning);

/* The whole of `takt report`. CSV has no place for warnings. */
void render_report(const struct output *output, const struct report *report);

/* Its parts, for people: the answer in a line; the costliest rows, with no word of the rest; and
 * what the figures leave out, with the warnings. */
void render_headline(const struct output *output, const struct report *report);
void render_top_rows(const struct output *output, const struct report *report, size_t count);
void render_caveats(const struct output *output, const struct report *report);
/* One line on how far the CPU's estimates have been found off, if the profile says. */
void render_accuracy(const struct output *output, const struct profile_cpu *cpu);

/* "9.0 ms of CPU time (1.0 ms of it spinning), 5.0 ms elapsed", for g_free; NULL for one thread. */
char *describe_concurrency(const struct profile_run *run, const struct profile_cpu *cpu);

#endif
