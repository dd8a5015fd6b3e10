/* Gathers the results of the selected instructions, each with its cycle. */
#ifndef TAKT_RUN_VALUES_RECORDER_H
#define TAKT_RUN_VALUES_RECORDER_H

#include "sim/driver/aggregation.h"
#include "trace/values/joiner.h"

struct recorder;

/* Watches `simulation`, which `joiner` must feed. */
struct recorder *recorder_new(struct simulation *simulation, struct joiner *joiner,
                              uint64_t max_distinct, uint64_t max_sequence);
void recorder_free(struct recorder *recorder);

/* Adds a warning for each kind of result that it missed. */
void recorder_warn(const struct recorder *recorder, const struct arch *arch, GPtrArray *warnings);

void recorder_write(const struct recorder *recorder, const struct aggregation *aggregation,
                    struct draft *draft);

#endif
