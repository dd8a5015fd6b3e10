/* Who may use each contended line at each moment of simulated time. Requests must come roughly in
 * order of time. They queue: a core that is busy with the line keeps hitting for the hold, and
 * then nobody has it for the latency. */
#ifndef TAKT_SIM_ENGINE_OWNERSHIP_H
#define TAKT_SIM_ENGINE_OWNERSHIP_H

#include "machine/cpu/parameters.h"

#include <stdbool.h>
#include <stdint.h>

struct ownership;

struct ownership *ownership_new(const struct cpu_parameters *cpu);
void ownership_free(struct ownership *ownership);

/* A thread's right to a line. */
struct lease {
    uint64_t from, until[2]; /* for reads, and for writes */
    uint64_t last_use;
    unsigned thread, streak;
    bool has_written; /* since its latest miss */
};

/* A thread's copy of its latest lease, as a line has room for few. Start with all zeros. */
struct claimant {
    uint64_t key;
    struct lease lease;
};

struct claim {
    uint64_t line;
    uint64_t use;      /* the cycle in which the access must have its line */
    uint64_t earliest; /* in which it could have asked for it */
    unsigned thread;
    bool writes;
    bool is_elsewhere; /* what to assume of a line that is not known */
};

struct grant {
    uint64_t arrival; /* a hit's may lie ahead too */
    bool is_miss;
    bool was_fought_over; /* the line has had a miss */
};

struct grant ownership_claim(struct ownership *ownership, struct claimant *claimant,
                             const struct claim *claim);

/* The line has moved without a claim. */
void ownership_forget(struct ownership *ownership, uint64_t line);

#endif
