/* An object's source lines. A compile unit's are read when an address first falls in it. */
#ifndef TAKT_SYMBOLS_LINE_TABLE_H
#define TAKT_SYMBOLS_LINE_TABLE_H

#include "symbols/elf_file.h"
#include "symbols/object.h"

#include <elfutils/libdw.h>

struct line_table;

/* `file` has the DWARF of `program`, and both must outlive the table. NULL if it has none that can
 * be read. Sets `fault` if it has some that cannot. */
struct line_table *line_table_new(const struct elf_file *program, const struct elf_file *file,
                                  const char *sysroot, struct error *fault);
void line_table_free(struct line_table *table);

/* Several lines may share an address. The last is the instruction's; at a function's entry, the
 * first is where the function opens. */
struct source_line line_table_last_at(struct line_table *table, uint64_t address);
struct source_line line_table_first_at(struct line_table *table, uint64_t address);

/* NULL if none holds the address. */
Dwarf_Die *line_table_unit_at(const struct line_table *table, uint64_t address);

/* See split_units_find(). */
bool line_table_scope(struct line_table *table, Dwarf_Die *unit, Dwarf_Die *scope,
                      struct error *error);

/* The path, as in a source_line, of a file that libdw calls `name`. */
const char *line_table_path(struct line_table *table, Dwarf_Die *unit, const char *name);

/* See object_source_md5(). */
const char *line_table_md5(struct line_table *table, const char *path, uint64_t address);

#endif
