/* Each of these adds the snippets of one input to a set. */
#ifndef TAKT_TOOLS_SNIPPET_INPUTS_H
#define TAKT_TOOLS_SNIPPET_INPUTS_H

#include "tools/snippet/context.h"

void add_hex(struct snippet_set *set, const char *text);
void add_hex_file(struct snippet_set *set, struct source *file);

void add_assembly(struct snippet_set *set, const char *text);
void add_assembly_file(struct snippet_set *set, struct source *file);
/* The same, where `;` starts a comment. */
void add_asm_file(struct snippet_set *set, struct source *file);

void add_c(struct snippet_set *set, const char *text);
void add_c_file(struct snippet_set *set, struct source *file);

void recipe_free(struct recipe *recipe);

static inline void fail_empty_file(struct snippet_set *set, const struct source *file)
{
    struct error error;
    error_set(&error, "%s holds no code", file->name);
    snippet_context_fail_file(set, file->name, &error);
}

#endif
