#include "profile/table_reader.h"

#include "profile/checksum.h"

#include <string.h>

struct table_reader {
    sqlite3_stmt *select;
    const struct cost_layout *costs;
    int column;
    struct checksum checksum;
};

static bool finds_row(const struct archive *archive, const char *sql)
{
    sqlite3_stmt *select = NULL;
    bool found = sqlite3_prepare_v2(archive->database, sql, -1, &select, NULL) == SQLITE_OK &&
                 sqlite3_step(select) == SQLITE_ROW;
    sqlite3_finalize(select);
    return found;
}

static bool has_checksum(const struct archive *archive, const char *table, uint32_t crc)
{
    g_autofree char *sql =
        g_strdup_printf("SELECT 1 FROM checksums WHERE name = '%s' AND crc = %u", table, crc);
    return finds_row(archive, sql);
}

bool table_exists(const struct archive *archive, const struct table_shape *shape)
{
    /* If only one of the two names it, reading the table reports the damage. */
    g_autofree char *sql = g_strdup_printf("SELECT 1 FROM checksums WHERE name = '%s' UNION "
                                           "SELECT 1 FROM sqlite_master WHERE name = '%s'",
                                           shape->name, shape->name);
    return finds_row(archive, sql);
}

bool table_read(const struct archive *archive, enum profile_table table,
                bool (*read_row)(void *context, struct table_reader *row), void *context,
                struct error *error)
{
    return table_read_shape(archive, &table_shapes[table], read_row, context, error);
}

bool table_read_shape(const struct archive *archive, const struct table_shape *shape,
                      bool (*read_row)(void *context, struct table_reader *row), void *context,
                      struct error *error)
{
    const char *name = shape->name;
    g_autofree char *sql = g_strdup_printf("SELECT * FROM %s ORDER BY rowid", name);
    struct table_reader row = {.costs = &archive->costs};
    int status = sqlite3_prepare_v2(archive->database, sql, -1, &row.select, NULL);
    if (status == SQLITE_OK)
        while ((status = sqlite3_step(row.select)) == SQLITE_ROW && read_row(context, &row))
            row.column = 0;

    bool is_sound = false;
    if (status == SQLITE_ROW)
        archive_damaged(archive, error, "its table '%s' has a malformed row", name);
    else if (status != SQLITE_DONE)
        archive_damaged(archive, error, "%s", sqlite3_errmsg(archive->database));
    else if (!has_checksum(archive, name, checksum_value(&row.checksum)))
        archive_damaged(archive, error, "its table '%s' does not match its checksum", name);
    else
        is_sound = true;
    sqlite3_finalize(row.select);
    return is_sound;
}

struct cpu_rows {
    size_t position, seen;
    bool (*read_row)(void *context, struct table_reader *row);
    void *context, *other;
};

static bool read_cpu_row(void *context, struct table_reader *row)
{
    struct cpu_rows *rows = context;
    return rows->read_row(rows->seen++ == rows->position ? rows->context : rows->other, row);
}

bool table_read_for_cpu(const struct archive *archive, const struct table_shape *shape,
                        size_t position, bool (*read_row)(void *context, struct table_reader *row),
                        void *context, void *other, struct error *error)
{
    struct cpu_rows rows = {position, 0, read_row, context, other};
    return !table_exists(archive, shape) ||
           (table_read_shape(archive, shape, read_cpu_row, &rows, error) &&
            (rows.seen > position ||
             archive_damaged(archive, error, "its table '%s' lacks a CPU", shape->name)));
}

/* Returns NULL for SQL's NULL. */
static sqlite3_value *take(struct table_reader *row)
{
    sqlite3_value *value = sqlite3_column_value(row->select, row->column++);
    if (sqlite3_value_type(value) != SQLITE_NULL)
        return value;
    checksum_add_null(&row->checksum);
    return NULL;
}

static uint64_t integer_of(struct table_reader *row, sqlite3_value *value)
{
    if (!value)
        return 0;
    uint64_t integer = (uint64_t)sqlite3_value_int64(value);
    checksum_add_integer(&row->checksum, integer);
    return integer;
}

uint64_t take_integer(struct table_reader *row)
{
    return integer_of(row, take(row));
}

double take_real(struct table_reader *row)
{
    sqlite3_value *value = take(row);
    if (!value)
        return 0;
    double real = sqlite3_value_double(value);
    checksum_add_real(&row->checksum, real);
    return real;
}

const char *take_text(struct table_reader *row)
{
    sqlite3_value *value = take(row);
    const char *text = value ? (const char *)sqlite3_value_text(value) : NULL;
    if (text)
        checksum_add_bytes(&row->checksum, text, strlen(text));
    return text;
}

struct unpacker take_blob(struct table_reader *row)
{
    sqlite3_value *value = take(row);
    const uint8_t *bytes = value ? sqlite3_value_blob(value) : NULL;
    if (!bytes)
        return (struct unpacker){0};
    size_t size = (size_t)sqlite3_value_bytes(value);
    checksum_add_bytes(&row->checksum, bytes, size);
    return (struct unpacker){bytes, bytes + size};
}

bool take_index(struct table_reader *row, size_t count, size_t *index)
{
    *index = take_integer(row) - 1;
    return *index < count;
}

metric_set take_costs(struct table_reader *row, struct costs *costs)
{
    metric_set present = 0;
    *costs = (struct costs){0};
    for (unsigned i = 0; i < row->costs->count; i++) {
        unsigned field = row->costs->fields[i];
        sqlite3_value *value = take(row);
        uint64_t count = integer_of(row, value);
        if (field < COST_COUNT)
            COST_FIELD(costs, field) = count;
        if (field < METRIC_COUNT && value)
            present |= 1U << field;
    }
    return present;
}
