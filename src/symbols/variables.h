/* Finds the static variable that holds an address. */
#ifndef TAKT_SYMBOLS_VARIABLES_H
#define TAKT_SYMBOLS_VARIABLES_H

#include <stdint.h>

struct elf_file;

struct variable {
    const char *symbol; /* as linked; NULL if there is none. It lives as long as the file */
    uint64_t address;   /* in the ELF file's own addresses */
    uint64_t size;
};

/* It reads every symbol, so it is for a few addresses only. `file` may be NULL. */
struct variable variable_at(const struct elf_file *file, uint64_t address);

#endif
