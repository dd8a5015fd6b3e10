/* Finds which of a description's changes concern an opcode, without trying each of their thousands
 * of patterns. */
#ifndef TAKT_SIM_DECODE_CHANGE_INDEX_H
#define TAKT_SIM_DECODE_CHANGE_INDEX_H

#include <glib.h>

/* `changes` is an array of struct instruction_change. */
struct change_index *change_index_new(const GArray *changes);
void change_index_free(struct change_index *index);

/* Their places, as ascending unsigned numbers. The array lives as long as the index. */
const GArray *change_index_find(struct change_index *index, const char *opcode);

#endif
