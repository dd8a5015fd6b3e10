/* The optional table of a run that was sampled, or whose selection started cold. It has a row for
 * each CPU. */
#ifndef TAKT_PROFILE_SAMPLING_H
#define TAKT_PROFILE_SAMPLING_H

#include "base/error.h"

#include <stdint.h>

struct draft;
struct profile;

/* All zeros for a run that was timed throughout, with warm caches. */
struct sampling {
    uint64_t windows;
    uint64_t timed_instructions;
    uint64_t unseen_instructions; /* skipped, in blocks that no window saw */
    uint64_t margin;              /* half of the cycles' 95% confidence interval */
    bool is_cold;
};

void sampling_write(struct draft *draft, const struct sampling *sampling);
bool sampling_read(const struct profile *profile, struct sampling *sampling, struct error *error);

#endif
