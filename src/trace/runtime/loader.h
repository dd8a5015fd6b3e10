/* Maps an ELF program and its interpreter, as Linux's exec would. */
#ifndef TAKT_TRACE_RUNTIME_LOADER_H
#define TAKT_TRACE_RUNTIME_LOADER_H

#include <stdbool.h>
#include <stdint.h>

struct loaded_program {
    uint64_t start; /* the first instruction, which is the interpreter's if there is one */
    uint64_t entry, headers, header_count, interpreter_base;
    bool has_executable_stack;
};

/* If it fails, it says why on stderr. */
bool loader_load(const char *path, struct loaded_program *program);

#endif
