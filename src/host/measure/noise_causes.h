/* From what was observed on a machine to the causes of its timing noise. It measures nothing. */
#ifndef TAKT_HOST_MEASURE_NOISE_CAUSES_H
#define TAKT_HOST_MEASURE_NOISE_CAUSES_H

#include "host/measure/noise_stats.h"

#include <stdbool.h>

/* What a thread saw that did nothing but read the counter, unpinned. */
struct noise_watch {
    double seconds;
    uint64_t gaps; /* between two readings, too long for the loop to explain */
    double lost_seconds, longest_seconds;
    uint64_t preemptions, migrations;
    int allowed_cpus;
};

struct noise_facts {
    double counter_hz;
    uint64_t step; /* in ticks */
    /* Probed between ensembles: the core's clock in MHz, and the NOPs that it ran in 100 cycles. */
    struct histogram core_mhz, nop_rate;
    struct noise_watch watch;
    double seconds;       /* that the ensembles took */
    uint64_t preemptions; /* in that time */
    bool has_cpuid, has_hypervisor;
    uint64_t cpuid_ticks;
};

struct noise_cause {
    const char *name; /* for programs */
    const char *title;
    const char *remedy;
    bool is_found;
    char evidence[256];
    double value; /* the figure that decided it */
    const char *unit;
};

enum {
    NOISE_CAUSES_MAX = 8
};

/* Judges each cause that this architecture can have, and returns their number. */
size_t noise_find_causes(const struct noise_facts *facts,
                         struct noise_cause causes[NOISE_CAUSES_MAX]);

/* The core's median clock. */
double noise_core_hz(const struct noise_facts *facts);

#endif
