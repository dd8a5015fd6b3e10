/* Reads one of a profile's tables from end to end, and verifies its checksum. */
#ifndef TAKT_PROFILE_TABLE_READER_H
#define TAKT_PROFILE_TABLE_READER_H

#include "profile/archive.h"
#include "profile/packing.h"
#include "profile/schema.h"

struct table_reader;

/* Calls `read_row` for each row. The checksum is known only at the end, so rows may hold anything:
 * `read_row` returns false for one that makes no sense. */
bool table_read(const struct archive *archive, enum profile_table table,
                bool (*read_row)(void *context, struct table_reader *row), void *context,
                struct error *error);

/* For optional tables. */
bool table_exists(const struct archive *archive, const struct table_shape *shape);
bool table_read_shape(const struct archive *archive, const struct table_shape *shape,
                      bool (*read_row)(void *context, struct table_reader *row), void *context,
                      struct error *error);

/* For an optional table with a row for each CPU. `read_row` takes every row, those of other CPUs
 * than the one at `position` with `other` for its context. */
bool table_read_for_cpu(const struct archive *archive, const struct table_shape *shape,
                        size_t position, bool (*read_row)(void *context, struct table_reader *row),
                        void *context, void *other, struct error *error);

/* Each takes the next column, and every column must be taken. NULL reads as 0. */
uint64_t take_integer(struct table_reader *row);
double take_real(struct table_reader *row);
const char *take_text(struct table_reader *row);     /* lasts until the next row */
struct unpacker take_blob(struct table_reader *row); /* likewise */

/* Takes an id, and gives its index among `count` things. Returns false if there is none such. */
bool take_index(struct table_reader *row, size_t count, size_t *index);

/* Takes all the cost columns. Returns the metrics that are there, and not NULL. */
metric_set take_costs(struct table_reader *row, struct costs *costs);

#endif
