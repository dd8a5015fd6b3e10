/* Stands in front of the fast engine, and spares it what need not be timed: code outside the
 * selection, and with `samples` all but windows of a long thread. docs/internals/methods.md has the
 * method. Each choice follows from the thread's own trace, so scheduling cannot change it. */
#ifndef TAKT_SIM_SAMPLING_SAMPLING_ENGINE_H
#define TAKT_SIM_SAMPLING_SAMPLING_ENGINE_H

#include "profile/sampling.h"
#include "sim/engine/engine.h"

/* Takes over a fast engine that has had no use and keeps no timestamps, and follows its options. */
struct engine *sampling_engine_new(struct engine *fast);

/* Once it has finished. There are no windows if every counted instruction was timed. */
struct sampling sampling_engine_result(const struct engine *engine);

#endif
