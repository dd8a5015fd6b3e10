/* All that a run has for each of its CPUs: a decoder, an engine, a collector, and in the end a
 * ledger. Lanes share nothing, so each gives what it would alone. */
#ifndef TAKT_ESTIMATE_LANE_H
#define TAKT_ESTIMATE_LANE_H

#include "collect/ledger.h"
#include "estimate/estimate.h"

struct lane {
    const struct cpu *cpu;
    struct decode_cache *decoder;
    struct collector *collector;
    struct ledger ledger; /* all zeros until it is finished */
};

/* The arguments must outlive the lane. Clear it even if this fails. */
bool lane_start(struct lane *lane, const struct cpu *cpu, const struct estimate_options *options,
                const struct selection *selection, const char *main_path, const char *sysroot,
                struct error *error);

/* Makes each lane's ledger, and adds the doubts about its estimate to `warnings`. */
void lanes_finish(struct lane *lanes, size_t count, enum engine_kind engine,
                  const char *qemu_version, GPtrArray *warnings);

/* Gives the objects, threads and regions of the first lane's ledger the costs of all lanes, as a
 * recording has them. */
void lanes_merge(struct lane *lanes, size_t count);

void lane_clear(struct lane *lane);

#endif
