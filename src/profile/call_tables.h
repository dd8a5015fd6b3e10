/* The optional tables of a profile's calls. A profile has all of them or none. */
#ifndef TAKT_PROFILE_CALL_TABLES_H
#define TAKT_PROFILE_CALL_TABLES_H

#include "profile/schema.h"

enum call_table {
    CALL_TABLE_FUNCTIONS,
    CALL_TABLE_NODES,
    CALL_TABLE_EDGES,
    CALL_TABLE_SPANS,
    CALL_TABLE_LIMITS,
    CALL_TABLE_VARIATIONS,
    CALL_TABLE_COUNT
};

extern const struct table_shape call_table_shapes[CALL_TABLE_COUNT];

#endif
