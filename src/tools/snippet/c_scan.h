/* The little that takt must know of C's syntax: the names that a text declares. The compiler works
 * out their types, and finds the mistakes. */
#ifndef TAKT_TOOLS_SNIPPET_C_SCAN_H
#define TAKT_TOOLS_SNIPPET_C_SCAN_H

#include <glib.h>
#include <stdbool.h>

struct c_variable {
    char *name;
    bool has_value; /* it has an initialiser, or is static */
};

struct c_function {
    char *name;
    bool is_static;
    GPtrArray *parameters; /* declarations, with arrays turned into pointers */
};

/* Of struct c_variable: those that a run of declarations declares. */
GArray *c_scan_variables(const char *text);

/* Of struct c_function: those that a file defines. */
GArray *c_scan_functions(const char *text);

bool c_scan_mentions(const char *text, const char *name);

/* Whether there is anything but comments and semicolons. */
bool c_scan_has_code(const char *text);

#endif
