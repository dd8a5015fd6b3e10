/* A sound database with wrong values and blobs. The input is a list of edits to a real profile. */
#include "fuzz.h"
#include "profiles.h"

#include <sqlite3.h>
#include <string.h>

struct edit {
    uint16_t column;
    uint8_t row, kind;
    int64_t value;
} __attribute__((packed));

enum {
    MAX_EDITS = 8
};

/* ?1 is the edit's value, ?2 its lowest byte as a blob, and ?3 its next byte, a place. */
static const char *const new_values[] = {
    "?1",
    "?1 % 16",
    "NULL",
    "COLUMN + ?1 % 4",
    "?1 * 1e300",
    "CAST(?2 AS TEXT)",
    "substr(COLUMN, 1, ?3)",
    "CAST(substr(COLUMN, 1, ?3) || ?2 || substr(COLUMN, ?3 + 2) AS BLOB)",
    "CAST(substr(COLUMN, 1, ?3) || ?2 || ?2 || ?2 || ?2 || substr(COLUMN, ?3 + 1) AS BLOB)",
};

static char *original;
static size_t original_size;
static GPtrArray *tables, *columns; /* one of each for every column */

static sqlite3 *open_copy(void)
{
    sqlite3 *database = NULL;
    void *copy = memcpy(sqlite3_malloc64(original_size), original, original_size);
    sqlite3_open(":memory:", &database);
    sqlite3_deserialize(database, "main", copy, (int64_t)original_size, (int64_t)original_size,
                        SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE);
    return database;
}

static int add_column(void *context, int count, char **cells, char **names)
{
    (void)context, (void)count, (void)names;
    struct edit seed = {.column = (uint16_t)columns->len, .kind = 7, .value = 0x1ff};
    fuzz_seed(&seed, sizeof seed);
    g_ptr_array_add(tables, g_strdup(cells[0]));
    g_ptr_array_add(columns, g_strdup_printf("\"%s\"", cells[1]));
    return 0;
}

static void prepare(void)
{
    g_assert_true(g_file_get_contents(profiles_record(), &original, &original_size, NULL));
    tables = g_ptr_array_new();
    columns = g_ptr_array_new();
    sqlite3 *database = open_copy();
    sqlite3_exec(database,
                 "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c "
                 "WHERE t.type = 'table'",
                 add_column, NULL, NULL);
    sqlite3_close(database);
}

static char *sql_of(const struct edit *edit)
{
    const char *table = tables->pdata[edit->column % tables->len];
    const char *column = columns->pdata[edit->column % tables->len];
    unsigned kind = edit->kind % (G_N_ELEMENTS(new_values) + 1), row = edit->row % 8 + 1;
    if (kind == G_N_ELEMENTS(new_values))
        return g_strdup_printf("DELETE FROM %s WHERE rowid = %u", table, row);
    g_autoptr(GString) value = g_string_new(new_values[kind]);
    g_string_replace(value, "COLUMN", column, 0);
    return g_strdup_printf("UPDATE %s SET %s = %s WHERE rowid = %u", table, column, value->str,
                           row);
}

static void apply(sqlite3 *database, const struct edit *edit)
{
    g_autofree char *sql = sql_of(edit);
    uint8_t byte = (uint8_t)edit->value;
    sqlite3_stmt *statement = NULL;
    g_assert_true(sqlite3_prepare_v2(database, sql, -1, &statement, NULL) == SQLITE_OK);
    sqlite3_bind_int64(statement, 1, edit->value);
    sqlite3_bind_blob(statement, 2, &byte, 1, SQLITE_STATIC);
    sqlite3_bind_int(statement, 3, (uint8_t)(edit->value >> 8));
    sqlite3_step(statement);
    sqlite3_finalize(statement);
}

static void run(const char *input, size_t size)
{
    sqlite3 *database = open_copy();
    for (size_t i = 0; i < MIN(size / sizeof(struct edit), MAX_EDITS); i++)
        apply(database, (const struct edit *)input + i);
    sqlite3_int64 length = 0;
    const void *bytes = sqlite3_serialize(database, "main", &length, SQLITE_SERIALIZE_NOCOPY);
    profiles_read(bytes, (size_t)length);
    sqlite3_close(database);
}

FUZZ_TARGET(prepare, run)
