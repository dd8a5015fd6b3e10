/* Builds a profile's tables in memory. The first failure is kept and reported on saving, so that
 * callers need not check each value. */
#ifndef TAKT_PROFILE_TABLE_WRITER_H
#define TAKT_PROFILE_TABLE_WRITER_H

#include "base/output_file.h"
#include "profile/schema.h"

#include <stddef.h>

struct draft;
struct table_writer;

struct draft *draft_new(void);
void draft_free(struct draft *draft);
bool draft_save(struct draft *draft, const struct output_file *output, struct error *error);

struct table_writer *draft_table(struct draft *draft, enum profile_table table);

/* An optional table, which the first call creates. */
struct table_writer *draft_add_table(struct draft *draft, const struct table_shape *shape);

/* Each fills the next column, and the last column inserts the row. Text and blobs must last until
 * then. */
void put_integer(struct table_writer *table, uint64_t value);
void put_integer_or_null(struct table_writer *table, uint64_t value); /* NULL for 0 */
void put_real(struct table_writer *table, double value);
void put_text(struct table_writer *table, const char *text); /* NULL for NULL */
void put_blob(struct table_writer *table, const void *bytes, size_t size);

/* Fills all the cost columns, with NULL for what is not modelled. */
void put_costs(struct table_writer *table, const struct costs *costs, metric_set modelled,
               bool with_stalls);

#endif
