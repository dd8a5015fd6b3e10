/* Compressed sections. libelf reads zstd only from 0.189 on, and never xz. */
#ifndef TAKT_SYMBOLS_COMPRESSION_H
#define TAKT_SYMBOLS_COMPRESSION_H

#include "symbols/elf_file.h"

/* Each sets its last result to NULL if the file has no such thing, which is no failure. */

/* A section's contents, however they are compressed. They must not outlive the file. */
bool compression_read_section(const struct elf_file *file, const char *name, GBytes **contents,
                              struct error *error);

/* A copy of the debug sections that libdw can read, if any is compressed. */
bool compression_unpack_dwarf(const struct elf_file *file, struct elf_file **unpacked,
                              struct error *error);

/* The file in .gnu_debugdata, where Fedora and Android keep the symbols that they strip. */
bool compression_unpack_symbols(const struct elf_file *file, struct elf_file **unpacked,
                                struct error *error);

#endif
