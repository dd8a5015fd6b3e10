/* The tables of a profile. docs/reference/profile-format.md says what they mean. */
#ifndef TAKT_PROFILE_SCHEMA_H
#define TAKT_PROFILE_SCHEMA_H

#include "profile/costs.h"

enum {
    PROFILE_APPLICATION_ID = 0x74616b74, /* "takt" */
    PROFILE_FORMAT_VERSION = 3,
};

/* Every profile has these. Each optional table has its shape beside its reader and writer. */
enum profile_table {
    TABLE_RUN,
    TABLE_RUN_LISTS,
    TABLE_COST_NAMES,
    TABLE_CPUS,
    TABLE_TOTALS,
    TABLE_STALL_DETAILS,
    TABLE_OBJECTS,
    TABLE_FILES,
    TABLE_FUNCTIONS,
    TABLE_FUNCTION_COSTS,
    TABLE_THREADS,
    TABLE_THREAD_COSTS,
    TABLE_CODE,
    TABLE_CODE_COSTS,
    TABLE_COUNT
};

struct table_shape {
    const char *name;
    const char *columns; /* in SQL; rows are written and read in this order */
    bool has_costs;      /* a column for each metric and stall follows */
};

extern const struct table_shape table_shapes[TABLE_COUNT];

#endif
