/* The notes that TAKT_BEGIN and TAKT_END (include/takt/regions.h) leave in an ELF file. */
#ifndef TAKT_SYMBOLS_REGION_MARKS_H
#define TAKT_SYMBOLS_REGION_MARKS_H

#include "symbols/object.h"

struct region_mark {
    uint64_t address; /* of its no-op */
    const char *name; /* lives as long as the object; NULL for an end */
};

/* Returns a new array of struct region_mark. */
GArray *region_marks_read(struct object *object);

#endif
