/* Finds an instruction's row by its object, address and bytes: code may be rewritten in place. */
#ifndef TAKT_PROFILE_ROW_SET_H
#define TAKT_PROFILE_ROW_SET_H

#include <glib.h>

/* An empty set of struct profile_row, which it does not own. */
GHashTable *row_set_new(void);

#endif
