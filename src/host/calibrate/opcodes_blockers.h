/* The instructions whose ports LLVM's tables can be trusted on, once their throughput agrees. */
#ifndef TAKT_HOST_CALIBRATE_OPCODES_BLOCKERS_H
#define TAKT_HOST_CALIBRATE_OPCODES_BLOCKERS_H

#include "host/calibrate/opcodes_trial.h"

#include <jansson.h>

/* An instruction that every host has, that any ALU runs, and that needs no earlier result. */
extern const char PLAIN_OPCODE[];

bool is_blocker(const struct opcode_form *form);

/* `trials` is an array of struct trial. NULL if none is of that opcode. */
const struct trial *trial_named(const GArray *trials, const char *opcode);

/* Adds to a description's `units` the ALUs and vector pipes that the host has beyond the model's.
 */
void blockers_add_units(json_t *units, struct decode_cache *model, const GArray *trials);

/* Writes MAX_BLOCKERS at most, each with other ports, and returns how many. */
unsigned blockers_choose(struct blocker *blockers, struct decode_cache *model,
                         const GArray *trials);

#endif
