/* Prints `takt why`. CSV has no place for warnings. */
#ifndef TAKT_VIEWS_RENDER_WHY_H
#define TAKT_VIEWS_RENDER_WHY_H

#include "views/analysis/why_kernel.h"
#include "views/analysis/why_sharing.h"
#include "views/render/json.h"
#include "views/render/output.h"

/* The arrays are as why_loops, why_kernel, why_sharing and why_timeline give them. */
void render_why_loops(const struct output *output, const struct why *why, const GArray *loops,
                      const GArray *kernel, const GArray *sharing);
void render_why_timeline(const struct output *output, const struct why *why,
                         const GArray *timeline);

/* The parts that they are made of. Free text with g_free. */
json_t *why_document(const struct why *why, const char *kind);
void why_print_warnings(const struct output *output, const struct why *why);
void why_print_wrapped(const struct output *output, const char *text);
void why_print_sharing(const struct output *output, const struct why *why,
                       const GArray *contentions);
json_t *why_json_sharing(const struct why *why, const GArray *contentions);
void why_print_kernel(const struct output *output, const struct why *why,
                      const struct kernel_finding *finding);
json_t *why_json_kernel(const struct why *why, const GArray *findings);
char *why_sentence(const struct why *why, const struct loop *loop, const struct loop_limit *limit);
char *why_port_names(const struct why *why, uint32_t ports);

/* "sort.c:41", or else "partition+0x1c". */
char *why_place(const struct profile_row *row);

#endif
