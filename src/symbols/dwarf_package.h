/* A .dwp file, which holds a program's .dwo files (DWARF 5, section 7.3.5, and GNU's version 2 for
 * DWARF 4). libdw reads them only from 0.191 on. */
#ifndef TAKT_SYMBOLS_DWARF_PACKAGE_H
#define TAKT_SYMBOLS_DWARF_PACKAGE_H

#include "symbols/elf_file.h"

struct dwarf_package;

struct dwarf_package *dwarf_package_open(const char *path, struct error *error);
void dwarf_package_close(struct dwarf_package *package);

/* The .dwo file of the unit with this id, in memory. */
struct elf_file *dwarf_package_extract(const struct dwarf_package *package, uint64_t id,
                                       struct error *error);

#endif
