/* mlockall, for the program's mappings alone. The runtime's are large, and would exceed the limit.
 */
#ifndef TAKT_TRACE_RUNTIME_MEMORY_LOCKS_H
#define TAKT_TRACE_RUNTIME_MEMORY_LOCKS_H

#include <stdbool.h>
#include <stdint.h>

/* Makes the call for the program, if it is mlockall or munlockall. */
bool memory_locks_call(int64_t number, const uint64_t arguments[6], int64_t *result);

void memory_locks_note_mapped(uint64_t start, uint64_t end);
void memory_locks_after_fork_in_child(void);

#endif
