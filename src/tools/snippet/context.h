/* What the files of this folder share, and keep from the rest of takt. */
#ifndef TAKT_TOOLS_SNIPPET_CONTEXT_H
#define TAKT_TOOLS_SNIPPET_CONTEXT_H

#include "machine/llvm/assembler.h"
#include "tools/snippet/snippet.h"
#include "tools/snippet/source.h"

struct snippet_context {
    struct assembler *assembler;
    GHashTable *names; /* of snippets, to how often each was asked for */
    GPtrArray *paths;  /* of temporary files */
    char *folder;      /* that holds them; NULL until there is one */
    bool has_c;
};

/* How to build a C snippet again. */
struct recipe {
    const char *flags;
    bool is_call;       /* `code` is takt's own call of a file's function */
    bool omits_headers; /* the standard ones, whose names the user's code has taken */
    struct source *code;
    GPtrArray *prelude;   /* of struct source: files, at the top level */
    GPtrArray *variables; /* of struct source */
    GPtrArray *setups;    /* of struct source */
    char *assembly;       /* what the compiler made of it */
    char *digest;         /* of all its linked code and constants, unless it is straight */
    const char *program;  /* for a tracer, unless it is straight */
};

/* Appends a snippet with no code, under `name` or a variant that is not taken. */
struct snippet *snippet_context_add(struct snippet_set *set, const char *name,
                                    enum snippet_language language);

/* A new temporary path, which holds `contents` unless they are NULL. */
const char *snippet_context_file(struct snippet_set *set, const char *ending, const char *contents,
                                 struct error *error);

/* Appends a failed snippet for a whole file, which `error` names. */
void snippet_context_fail_file(struct snippet_set *set, const char *path,
                               const struct error *error);

/* As snippet_fail, for a fault at a place in the user's text. `column` may be 0. */
bool snippet_context_fail_at(struct snippet *snippet, const struct source *source, unsigned line,
                             unsigned column, const char *message);

#endif
