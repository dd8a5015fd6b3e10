/* Turns symbols into the names that people know. Free each result with free() or g_free(). */
#ifndef TAKT_SYMBOLS_NAMES_H
#define TAKT_SYMBOLS_NAMES_H

#include <stdbool.h>

/* C++ with its parameters, Rust without its hash, anything else as it is. A compiler's suffix
 * stays: "f.isra.0", "g(int).cold". */
char *name_demangle(const char *symbol);

/* Recognises a function across rebuilds: its demangled name without what compilers add to clones
 * and parts (".isra.0", ".cold", ".part.1", ".llvm.123" and so on). Fit to be shown. Several
 * functions of one object may share a key. */
char *name_match_key(const char *symbol);

/* Whether a user who types `name` could mean this symbol, or the function that it is a clone of.
 * Parameters, template arguments and spaces may be left out. */
bool name_means(const char *name, const char *symbol);

/* Likewise for a function that is shown as `shown`. Its symbol may be NULL. */
bool name_selects(const char *name, const char *shown, const char *symbol);

/* All that `name_means` takes for the symbol, but for spaces. Free it with g_strfreev. */
char **name_spellings(const char *symbol);

/* The shortest name that means the symbol. */
char *name_brief(const char *symbol);

/* Whether this is code split off from a function, which is jumped to and never called. */
bool name_is_cold_part(const char *symbol);

#endif
