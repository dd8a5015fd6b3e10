/* Finds the code of a function that the compiler inlined. */
#ifndef TAKT_VIEWS_ANALYSIS_INLINED_CODE_H
#define TAKT_VIEWS_ANALYSIS_INLINED_CODE_H

#include "profile/inlines.h"

/* Whether `frame`, which may be NULL, or one of its callers is a function that `name` could mean.
 */
bool frame_is_within(const struct inline_frame *frame, const char *name);

/* The innermost frame that holds both; NULL if only the function that they were inlined into does.
 */
const struct inline_frame *frame_in_common(const struct inline_frame *a,
                                           const struct inline_frame *b);

/* The name of the function in which inlined copies of `name` ran most; NULL if none ran, or the
 * profile cannot be read. Free it with g_free. */
char *inlined_host(struct profile *profile, const char *name);

#endif
