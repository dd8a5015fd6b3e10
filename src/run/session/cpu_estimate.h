/* All that a run has for each of its CPUs: a decoder, an engine, a collector, and in the end a
 * ledger. Lanes share nothing, so each gives what it would alone. */
#ifndef TAKT_RUN_SESSION_CPU_ESTIMATE_H
#define TAKT_RUN_SESSION_CPU_ESTIMATE_H

#include "run/session/estimate.h"
#include "sim/driver/aggregation.h"

struct cpu_estimate {
    const struct cpu *cpu;
    struct decode_cache *decoder;
    struct simulation *simulation;
    struct aggregation aggregation; /* all zeros until it is finished */
};

/* The arguments must outlive the lane. Clear it even if this fails. */
bool cpu_estimate_start(struct cpu_estimate *cpu_estimate, const struct cpu *cpu,
                        const struct estimate_options *options, const struct selection *selection,
                        const char *main_path, const char *sysroot, struct error *error);

/* Makes each lane's ledger, and adds the doubts about its estimate to `warnings`. */
void cpu_estimates_finish(struct cpu_estimate *cpu_estimates, size_t count, enum engine_kind engine,
                          const char *qemu_version, GPtrArray *warnings);

/* Gives the objects, threads and regions of the first lane's ledger the costs of all lanes, as a
 * recording has them. */
void cpu_estimates_merge(struct cpu_estimate *cpu_estimates, size_t count);

void cpu_estimate_clear(struct cpu_estimate *cpu_estimate);

#endif
