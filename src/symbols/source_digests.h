/* The MD5 of each source file, which DWARF 5 allows in a line table's header (section 6.2.4).
 * Clang and rustc write it, and GCC does not. libdw passes over it. */
#ifndef TAKT_SYMBOLS_SOURCE_DIGESTS_H
#define TAKT_SYMBOLS_SOURCE_DIGESTS_H

#include "symbols/elf_file.h"

#include <elfutils/libdw.h>

enum {
    MD5_SIZE = 16
};

/* Calls `found` for each of the unit's files that has one, with libdw's name for the file. */
void source_digests_each(const struct elf_file *file, Dwarf_Die *unit,
                         void (*found)(void *context, const char *name, const uint8_t *md5),
                         void *context);

#endif
