/* The longest chain of dependences among micro-ops, as if nothing else held them back. */
#ifndef TAKT_SIM_STEADY_STATE_CHAIN_H
#define TAKT_SIM_STEADY_STATE_CHAIN_H

#include "sim/model/core.h"
#include "sim/steady_state/steady.h"

struct watched_uop {
    struct timestamps timestamps;
    unsigned instruction; /* an index into the state's */
};

/* Marks the chain's instructions in `state`. Returns the share of the time that it explains. */
double chain_find(const struct watched_uop *uops, size_t count, struct steady_state *state);

#endif
