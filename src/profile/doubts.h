/* The optional table of what may have handed work to other threads that is not counted as its own.
 */
#ifndef TAKT_PROFILE_DOUBTS_H
#define TAKT_PROFILE_DOUBTS_H

#include "base/error.h"

struct draft;
struct profile;

/* `region` is NULL for the selection. */
void doubts_write(struct draft *draft, const char *region);

/* For the reader. */
bool doubts_read(struct profile *profile, struct error *error);

#endif
