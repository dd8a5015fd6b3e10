/* Estimates a trace that does not come from a run of QEMU. */
#ifndef TAKT_RUN_SESSION_REPLAY_H
#define TAKT_RUN_SESSION_REPLAY_H

#include "run/session/estimate.h"
#include "trace/file/feed.h"

/* As estimate_program, for a trace file, or "-" for stdin. */
bool estimate_trace(const struct estimate_options *options, const char *trace, const char *profile,
                    struct estimate_result *result, struct error *error);

/* An estimate of one thread, whose instructions its caller feeds. */
struct fed_estimate;

/* `options` must outlive it. */
struct fed_estimate *fed_estimate_new(const struct estimate_options *options,
                                      const struct arch *arch, struct error *error);
void fed_estimate_free(struct fed_estimate *estimate);

bool fed_estimate_add(struct fed_estimate *estimate, const struct fed_instruction *instruction,
                      struct error *error);

/* Of all that was added. Fails once it is saved. */
bool fed_estimate_cycles(struct fed_estimate *estimate, uint64_t *cycles, struct error *error);

/* Ends it, unless it has no instruction yet or `profile` cannot be created. */
bool fed_estimate_save(struct fed_estimate *estimate, const char *profile, struct error *error);

#endif
