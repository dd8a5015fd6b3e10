/* -gsplit-dwarf leaves only a skeleton of each compile unit in a program. The rest is in a .dwo
 * file, or in the program's .dwp file. */
#ifndef TAKT_SYMBOLS_SPLIT_UNITS_H
#define TAKT_SYMBOLS_SPLIT_UNITS_H

#include "symbols/elf_file.h"

#include <elfutils/libdw.h>

struct split_units;

/* `dwarf` was read from `file`, and describes `program`. All three must outlive the result. */
struct split_units *split_units_new(const struct elf_file *program, const struct elf_file *file,
                                    Dwarf *dwarf);
void split_units_free(struct split_units *units);

/* Sets `scope` to the root of a unit's functions, which is `unit` itself unless that is a skeleton
 * whose rest can be read. */
bool split_units_find(struct split_units *units, Dwarf_Die *unit, Dwarf_Die *scope,
                      struct error *error);

#endif
