/* A profile, and its totals. */
#include "library/boundary.h"

#include <glib.h>

struct takt_profile *takt_profile_open(const char *path, struct takt_error *error)
{
    struct error failure;
    struct takt_profile opened = {
        boundary_need(path, "path", &failure) ? profile_open(path, &failure) : NULL};
    return opened.profile ? g_memdup2(&opened, sizeof opened) : boundary_fail(error, &failure);
}

void takt_profile_close(struct takt_profile *profile)
{
    if (profile)
        profile_close(profile->profile);
    g_free(profile);
}

int64_t takt_profile_total(const struct takt_profile *profile, const char *cost)
{
    const struct profile_run *run = profile_run(profile->profile);
    return boundary_cost(&run->cpus->totals, run->modelled, cost);
}

int takt_profile_exit_status(const struct takt_profile *profile)
{
    return profile_run(profile->profile)->exit_status;
}

bool takt_profile_is_complete(const struct takt_profile *profile)
{
    return profile_run(profile->profile)->complete;
}

const char *const *takt_profile_warnings(const struct takt_profile *profile)
{
    return profile_run(profile->profile)->warnings;
}
