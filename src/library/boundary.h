/* Translates between the public header's terms and takt's own. */
#ifndef TAKT_LIBRARY_BOUNDARY_H
#define TAKT_LIBRARY_BOUNDARY_H

#include "base/error.h"
#include "profile/profile.h"

#include <takt/takt.h>

struct takt_profile {
    struct profile *profile;
};

/* `out` may be NULL. Returns NULL, so that a failing function can end in it. */
void *boundary_fail(struct takt_error *out, const struct error *error);

/* Fails if `pointer` is NULL. */
bool boundary_need(const void *pointer, const char *what, struct error *error);

/* Copies a struct that starts with its size, and may be NULL, older or newer than `own`. */
bool boundary_take_options(void *own, size_t own_size, const void *given, struct error *error);

/* Turns "native" into the path of its description, which must have been made. Free the result
 * with g_free. */
char *boundary_cpu_name(const char *name, struct error *error);

int64_t boundary_cost(const struct costs *costs, metric_set modelled, const char *name);

/* Has `save` write a profile at `path`, or at a temporary one if that is NULL, and opens it. */
typedef bool profile_saver(void *context, const char *path, struct error *error);
struct takt_profile *boundary_make_profile(const char *path, profile_saver *save, void *context,
                                           struct takt_error *out);

#endif
