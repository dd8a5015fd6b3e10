/* Narrows the symbols that a typed name could mean. Building it demangles them all, which pays only
 * for many names. */
#ifndef TAKT_SYMBOLS_NAME_INDEX_H
#define TAKT_SYMBOLS_NAME_INDEX_H

#include "symbols/function_table.h"

struct name_index;

struct name_index *name_index_new(const struct function_table *table);
void name_index_free(struct name_index *index);

/* As function_table_each_name, but leaves out most symbols that `name` cannot mean, whatever scopes
 * are put before it. */
void name_index_each(const struct name_index *index, const char *name,
                     void (*visit)(void *context, const char *symbol,
                                   const struct function *function),
                     void *context);

#endif
