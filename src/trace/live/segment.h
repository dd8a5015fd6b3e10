/* System V shared memory that vanishes with its last user. Until then Linux lets the same user
 * attach it by its id. */
#ifndef TAKT_TRACE_LIVE_SEGMENT_H
#define TAKT_TRACE_LIVE_SEGMENT_H

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>

/* Zeroed memory, or NULL. */
void *segment_new(size_t bytes, int *id, struct error *error);
void segment_free(void *memory);

/* Whether another process has it attached. */
bool segment_is_shared(int id);

#endif
