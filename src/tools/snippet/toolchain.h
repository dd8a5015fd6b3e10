/* The user's C compiler, as a compiler and as a linker. */
#ifndef TAKT_TOOLS_SNIPPET_TOOLCHAIN_H
#define TAKT_TOOLS_SNIPPET_TOOLCHAIN_H

#include "tools/snippet/context.h"

/* The compiler's first complaint. */
struct diagnostic {
    char file[4096];       /* empty if it names no place */
    unsigned line, column; /* either may be 0 */
};

/* Returns the assembly, to be freed with g_free. */
char *toolchain_compile(struct snippet_set *set, const struct recipe *recipe, const char *source,
                        struct diagnostic *diagnostic, struct error *error);

/* Links assembly into a shared object, or with a `driver` in C into a program at fixed addresses.
 * `recipe` may be NULL. Returns a temporary path. */
const char *toolchain_link(struct snippet_set *set, const struct recipe *recipe,
                           const char *assembly, const char *driver, struct error *error);

/* Whether a --with file is C, to be compiled with the snippet; any other is linked. */
bool toolchain_is_c(const char *path);

#endif
