/* Where there are two instruction sets, the plugin is told of each result from a lone instruction,
 * whose set is a guess. Its whole block shows the set better, and so which guesses were wrong. */
#ifndef TAKT_TRACE_VALUES_SECOND_LOOK_H
#define TAKT_TRACE_VALUES_SECOND_LOOK_H

#include "machine/llvm/decoder.h"
#include "trace/values/joiner.h"

/* Marks the producers that were misread, and counts the results that were missed. */
void second_look(const struct arch *arch, struct decoder *decoder, const struct code_run *code,
                 struct joined_block *block);

#endif
