/* libdw 0.192, which Debian 13 has, takes each 64-bit line table to end 4 bytes early, and so
 * rejects it. Clang writes those under -gdwarf64. */
#ifndef TAKT_SYMBOLS_LONG_LINES_H
#define TAKT_SYMBOLS_LONG_LINES_H

#include "symbols/elf_file.h"

/* Where that matters, swaps the file's .debug_line, in memory, for a copy whose lengths make up for
 * it. Call it after dwarf_begin_elf. Returns the copy, to be freed after dwarf_end, or NULL. */
void *long_lines_fix(const struct elf_file *file);

#endif
