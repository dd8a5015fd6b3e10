/* All that a run has for each of its CPUs: a decoder, a simulation, and in the end an aggregation.
 * They share nothing, so each gives what it would alone. */
#ifndef TAKT_RUN_SESSION_CPU_ESTIMATE_H
#define TAKT_RUN_SESSION_CPU_ESTIMATE_H

#include "run/session/estimate.h"
#include "sim/driver/aggregation.h"

struct cpu_estimate {
    const struct cpu *cpu;
    struct decode_cache *decoder;
    struct simulation *simulation;
    bool is_sampled;                /* its engine is the sampling one */
    struct aggregation aggregation; /* all zeros until it is finished */
    char *lacking_features;         /* that ran but the CPU lacks, once it is finished */
};

/* The arguments must outlive it. Clear it even if this fails. */
bool cpu_estimate_start(struct cpu_estimate *cpu_estimate, const struct cpu *cpu,
                        const struct estimate_options *options, const struct selection *selection,
                        const struct trace_setting *setting, struct error *error);

/* Makes each aggregation, and adds the doubts about its estimate to `warnings`. */
void cpu_estimates_finish(struct cpu_estimate *cpu_estimates, size_t count, enum engine_kind engine,
                          const struct tracer_limits *limits, GPtrArray *warnings);

/* Gives the objects, threads and regions of the first aggregation the costs of all CPUs, as a
 * recording has them. */
void cpu_estimates_merge(struct cpu_estimate *cpu_estimates, size_t count);

void cpu_estimate_clear(struct cpu_estimate *cpu_estimate);

#endif
