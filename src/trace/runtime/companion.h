/* LeakSanitizer, which ASan runs at exit, starts a process that shares the program's memory, and
 * stops its threads with ptrace to read their registers. That would find the runtime's. So such a
 * companion is one more thread here, and these calls are answered for it. */
#ifndef TAKT_TRACE_RUNTIME_COMPANION_H
#define TAKT_TRACE_RUNTIME_COMPANION_H

#include "trace/runtime/clone.h"

#define COMPANION_FLAGS (CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_UNTRACED)

int64_t companion_start(const struct clone *clone);

/* Makes the call, if it is by a companion or about one. */
bool companion_call(int64_t number, const uint64_t arguments[6], int64_t *result);

#endif
