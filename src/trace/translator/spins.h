/* Finds the loops that only another thread can end. */
#ifndef TAKT_TRACE_TRANSLATOR_SPINS_H
#define TAKT_TRACE_TRANSLATOR_SPINS_H

#include "trace/translator/step.h"

/* Whether this direct branch closes a short loop that, once it has gone round, will go round alike
 * until memory changes: it carries no register, and stores only by an exchange. */
bool spins_at(const struct step *branch, uint64_t target);

#endif
