/* The program's address space. */
#ifndef TAKT_TRACE_RUNTIME_MEMORY_H
#define TAKT_TRACE_RUNTIME_MEMORY_H

#include "trace/translator/translator.h"

enum code_access memory_code_access(uint64_t address);
bool memory_is_mapped(uint64_t address);

/* Whether a fault at this address was the runtime's own doing, and the access will now succeed. */
bool memory_lift_guard(uint64_t address);

#endif
