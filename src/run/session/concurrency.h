/* What a run with several threads or processes adds to its profile: the elapsed time, and where it
 * is not known whose work a thread did. Each takes an estimate that has its aggregation. */
#ifndef TAKT_RUN_SESSION_CONCURRENCY_H
#define TAKT_RUN_SESSION_CONCURRENCY_H

#include "run/session/cpu_estimate.h"

void concurrency_warn(const struct cpu_estimate *estimate, GPtrArray *warnings);
void concurrency_write_doubts(const struct cpu_estimate *estimate, struct draft *draft);

/* Must come before cpu_estimates_merge. */
void concurrency_close_schedule(const struct cpu_estimate *estimate);

bool concurrency_knows_elapsed(const struct cpu_estimate *estimate);

/* In nanoseconds. `cores` is 0 to give each thread its own. */
uint64_t concurrency_elapsed(const struct cpu_estimate *estimate, unsigned cores, double clock_ghz);

#endif
