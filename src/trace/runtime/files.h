/* The paths that mean something else to the program than to the runtime: those under a sysroot,
 * and its own in /proc. */
#ifndef TAKT_TRACE_RUNTIME_FILES_H
#define TAKT_TRACE_RUNTIME_FILES_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

/* `sysroot` may be NULL. Returns false, with errno, if the program is not there. */
bool files_prepare(const char *program, const char *sysroot);

/* The path under the sysroot, written to `buffer`, if there is such a file; else `path`. */
const char *files_under_sysroot(const char *path, char buffer[PATH_MAX]);

/* Makes the call for the program, if it takes a path. */
bool files_call(int64_t number, const uint64_t arguments[6], int64_t *result);

#endif
