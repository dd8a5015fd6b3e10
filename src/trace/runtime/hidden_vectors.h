/* A program may use AVX-512 though it was not told of it. Its areas for xsave then have no room for
 * that state, so it is kept here. Otherwise lazy binding could clear the upper halves of arguments.
 */
#ifndef TAKT_TRACE_RUNTIME_HIDDEN_VECTORS_H
#define TAKT_TRACE_RUNTIME_HIDDEN_VECTORS_H

#include "trace/translator/guest_state.h"

/* Each follows the instruction, whose mask is still in RAX. */
void hidden_vectors_save(const struct guest_state *state, uint64_t area);
void hidden_vectors_restore(struct guest_state *state, uint64_t area);

#endif
