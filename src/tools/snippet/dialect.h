/* Assembly as people write it for other assemblers than LLVM's. */
#ifndef TAKT_TOOLS_SNIPPET_DIALECT_H
#define TAKT_TOOLS_SNIPPET_DIALECT_H

#include "tools/snippet/context.h"

/* Assembles `text`, which is `source`'s line for line. If it cannot, it adds a failed snippet
 * called `name` that points at the fault. */
bool dialect_assemble(struct snippet_set *set, const char *name, const struct source *source,
                      const char *text, struct assembly *assembly);

/* Drops all from each `;` to the end of its line, as NASM and MASM do, except region markers. */
char *dialect_without_comments(const char *text);

#endif
