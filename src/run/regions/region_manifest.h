/* The regions that a user asks for, from options and from both forms of MCAD's manifests. */
#ifndef TAKT_RUN_REGIONS_REGION_MANIFEST_H
#define TAKT_RUN_REGIONS_REGION_MANIFEST_H

#include "sim/code/code.h"

/* An array of struct region_request, which owns their text. */
GArray *region_requests_new(void);

/* Each appends to such an array. `range` is "FIRST-LAST". */
bool region_requests_add_range(GArray *requests, const char *range, struct error *error);
bool region_requests_add_manifest(GArray *requests, const char *path, struct error *error);
void region_requests_add_marked(GArray *requests, const char *name);

/* MCAD's addresses count from the start of the executable's code, and takt's are the file's own.
 * Returns a copy of the requests, which shares their text and is freed by g_free(). In it, each
 * manifest that fits the program only in MCAD's sense has the file's own addresses. */
struct region_request *region_requests_place(const struct selection *selection,
                                             const char *program);

#endif
