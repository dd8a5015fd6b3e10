/* The optional table of a hermetic run: the names of the variables that the program was given. */
#ifndef TAKT_PROFILE_HERMETIC_H
#define TAKT_PROFILE_HERMETIC_H

#include "base/error.h"

struct draft;
struct profile;

/* Leaves the values out, as profiles are passed around and a value may be a secret. */
void hermetic_write(struct draft *draft, char *const *environment);

/* Gives the names with commas between, for g_free; or NULL if the run was not hermetic. */
bool hermetic_read(const struct profile *profile, char **variables, struct error *error);

#endif
