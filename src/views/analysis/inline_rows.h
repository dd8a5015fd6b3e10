/* Costs by the innermost function as written, whether or not it was inlined. */
#ifndef TAKT_VIEWS_ANALYSIS_INLINE_ROWS_H
#define TAKT_VIEWS_ANALYSIS_INLINE_ROWS_H

#include "profile/profile.h"

#include <glib.h>

/* An array of struct profile_row, which add up to `functions`, the first CPU's rows by function.
 * There is one for each function's own code, and one for each function inlined into it, with the
 * name, file and line of the inlined one. */
GArray *inline_rows_new(struct profile *profile, const struct profile_rows *functions,
                        struct error *error);

bool inline_row_is_inlined(const struct profile_row *row);

#endif
