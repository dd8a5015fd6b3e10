/* LLVM's demangler for C++, with bounds on the stack and the time that a symbol can take. */
#ifndef TAKT_MACHINE_LLVM_DEMANGLER_H
#define TAKT_MACHINE_LLVM_DEMANGLER_H

enum demangle_form {
    DEMANGLE_NAME,       /* f<long> */
    DEMANGLE_PARAMETERS, /* f<long>(long) */
    DEMANGLE_TYPE,       /* long f<long>(long) */
};

/* Returns a name to be freed, or NULL. It has no `requires` clause, and has GNU's "> >", so that a
 * function keeps its name under a compiler that starts to mangle its constraints. Where a name
 * would run to hundreds of kilobytes, its template arguments are "<...>". */
char *demangler_read(const char *symbol, enum demangle_form form);

#endif
