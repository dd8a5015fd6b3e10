/* Gathers the results of the selected instructions, each with its cycle. */
#ifndef TAKT_VALUES_RECORDER_H
#define TAKT_VALUES_RECORDER_H

#include "collect/ledger.h"
#include "values/joiner.h"

struct recorder;

/* Watches `collector`, which `joiner` must feed. */
struct recorder *recorder_new(struct collector *collector, struct joiner *joiner,
                              uint64_t most_distinct, uint64_t most_sequence);
void recorder_free(struct recorder *recorder);

/* Adds a warning for each kind of result that it missed. */
void recorder_warn(const struct recorder *recorder, const struct arch *arch, GPtrArray *warnings);

void recorder_write(const struct recorder *recorder, const struct ledger *ledger,
                    struct draft *draft);

#endif
