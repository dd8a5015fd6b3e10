/* Machine code as a snippet's list of instructions. */
#ifndef TAKT_TOOLS_SNIPPET_CODE_H
#define TAKT_TOOLS_SNIPPET_CODE_H

#include "tools/snippet/snippet.h"

void code_append(struct snippet *snippet, uint64_t address, const struct decoded *decoded);

/* Makes these bytes the snippet's code, or else gives it a failure. */
bool code_take(struct snippet_set *set, struct snippet *snippet, unsigned mode,
               const uint8_t *bytes, size_t size);

/* Where a direct branch or call leads. False for any other instruction. */
bool code_target(struct snippet_set *set, const struct snippet_instruction *instruction,
                 uint64_t *target);

/* Decides what the branches in a block of assembly or bytes mean. They are followed only if
 * `may_run`, and if they all stay within the block. */
void code_judge_branches(struct snippet_set *set, struct snippet *snippet, bool may_run);

unsigned code_mode(const struct snippet *snippet);

#endif
