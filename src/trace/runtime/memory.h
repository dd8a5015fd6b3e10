/* The program's address space. */
#ifndef TAKT_TRACE_RUNTIME_MEMORY_H
#define TAKT_TRACE_RUNTIME_MEMORY_H

#include "trace/translator/translator.h"

bool memory_prepare(void);

/* Makes the call for the program, if it is one that changes its mappings. */
bool memory_call(int64_t number, const uint64_t arguments[6], int64_t *result);

/* The system calls, for the loader. */
int64_t memory_map(uint64_t address, uint64_t bytes, int protection, int flags, int file,
                   uint64_t offset);
int64_t memory_unmap(uint64_t address, uint64_t bytes);

void memory_start_heap(uint64_t address);
bool memory_is_heap(uint64_t start, uint64_t end);

enum code_access memory_code_access(uint64_t address);
bool memory_is_mapped(uint64_t address);

/* From now on, code may change whatever its protection. */
void memory_expect_any_write(void);

/* Whether a fault at this address was the runtime's own doing, and the access will now succeed. */
bool memory_lift_guard(uint64_t address);

#endif
