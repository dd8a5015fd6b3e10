/* An object's functions, by address. */
#ifndef TAKT_SYMBOLS_FUNCTION_TABLE_H
#define TAKT_SYMBOLS_FUNCTION_TABLE_H

#include "symbols/elf_file.h"
#include "symbols/object.h"

struct function_table;

/* `debug` may be NULL. Both files must outlive the table. */
struct function_table *function_table_new(const struct elf_file *program,
                                          const struct elf_file *debug);
void function_table_free(struct function_table *table);

/* The innermost function that holds the address, or NULL. */
const struct function *function_table_at(struct function_table *table, uint64_t address);

/* Visits every name, aliases included, by ascending address. */
void function_table_each_name(const struct function_table *table,
                              void (*visit)(void *context, const char *name,
                                            const struct function *function),
                              void *context);

#endif
