/* Reads the block that a thread is at, tells the host of it, and has it copied. */
#ifndef TAKT_TRACE_TRANSLATOR_TRANSLATE_H
#define TAKT_TRACE_TRANSLATOR_TRANSLATE_H

#include "trace/translator/cache.h"

/* Returns NULL, and says why in `stop`, if the first instruction cannot run. The reason
 * STOP_FETCH comes with just an address. */
const struct copy *translate(const struct translator_setup *setup, const struct guest_state *state,
                             bool needs_accesses, struct stop *stop);

/* Whether the program uses AVX-512 untold. Copies that were made before then do not stop after
 * xsave and xrstor. */
bool translate_has_met_hidden_vectors(void);

#endif
