/* The result of a run, on one screen. */
#ifndef TAKT_VIEWS_RENDER_SUMMARY_H
#define TAKT_VIEWS_RENDER_SUMMARY_H

#include "profile/profile.h"

#include <stdio.h>

/* Prints the totals, their causes, the top functions, and how far to trust them, the profile's
 * warnings included. Fails only if the profile is damaged. Unless `path` is NULL, it ends with
 * the commands that read the profile from there; an empty path is the default one. */
bool render_summary(FILE *file, struct profile *profile, const char *path, bool has_values,
                    struct error *error);

#endif
