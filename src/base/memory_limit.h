/* The limits on memory that takt, and so QEMU, was started with: `ulimit -v` and `ulimit -d`. */
#ifndef TAKT_BASE_MEMORY_LIMIT_H
#define TAKT_BASE_MEMORY_LIMIT_H

#include <stdbool.h>
#include <stddef.h>

bool memory_limit_is_set(void);

/* What to do after running out of memory. */
void memory_limit_advise(char *advice, size_t size);

#endif
