#include "profile/sources.h"

#include "profile/contents.h"
#include "profile/table_reader.h"

#include <errno.h>
#include <stdio.h>

const struct table_shape sources_shape = {
    .name = "sources",
    .columns = "id INTEGER PRIMARY KEY, path TEXT NOT NULL, md5 TEXT, compiled_md5 TEXT, "
               "is_newer INTEGER NOT NULL",
};

struct source_records {
    GStringChunk *text;
    GPtrArray *by_id;
    GHashTable *by_path;
};

static const char *keep_text(struct source_records *records, struct table_reader *row)
{
    const char *text = take_text(row);
    return text ? g_string_chunk_insert(records->text, text) : NULL;
}

static bool read_record(void *context, struct table_reader *row)
{
    struct source_records *records = context;
    struct source_record *record = g_new(struct source_record, 1);
    g_ptr_array_add(records->by_id, record);
    uint64_t id = take_integer(row);
    record->path = keep_text(records, row);
    record->md5 = keep_text(records, row);
    record->compiled_md5 = keep_text(records, row);
    record->is_newer = take_integer(row);
    if (id != records->by_id->len || !record->path)
        return false;
    g_hash_table_insert(records->by_path, (char *)record->path, record);
    return true;
}

struct source_records *source_records_read(const struct profile *profile, struct error *error)
{
    struct source_records *records = g_new(struct source_records, 1);
    records->text = g_string_chunk_new(16384);
    records->by_id = g_ptr_array_new_with_free_func(g_free);
    records->by_path = g_hash_table_new(g_str_hash, g_str_equal);
    if (!table_exists(profile->archive, &sources_shape) ||
        table_read_shape(profile->archive, &sources_shape, read_record, records, error))
        return records;
    source_records_free(records);
    return NULL;
}

void source_records_free(struct source_records *records)
{
    if (!records)
        return;
    g_hash_table_unref(records->by_path);
    g_ptr_array_unref(records->by_id);
    g_string_chunk_free(records->text);
    g_free(records);
}

const struct source_record *source_records_with_id(const struct source_records *records,
                                                   uint64_t id)
{
    return id - 1 < records->by_id->len ? records->by_id->pdata[id - 1] : NULL;
}

const struct source_record *source_records_with_path(const struct source_records *records,
                                                     const char *path)
{
    return g_hash_table_lookup(records->by_path, path);
}

GString *source_read_bytes(const char *path, struct stat *status)
{
    if (stat(path, status) != 0)
        return NULL;
    /* A compiler that read a pipe names /dev/stdin, and files in /proc claim to be empty. */
    if (!S_ISREG(status->st_mode) || status->st_size > SOURCE_SIZE_LIMIT) {
        errno = S_ISREG(status->st_mode) ? EFBIG : ENOENT;
        return NULL;
    }
    FILE *file = fopen(path, "rbe");
    if (!file)
        return NULL;
    GString *bytes = g_string_sized_new((size_t)status->st_size);
    g_string_set_size(bytes, fread(bytes->str, 1, (size_t)status->st_size, file));
    fclose(file);
    return bytes;
}
