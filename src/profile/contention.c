#include "profile/contention.h"

#include "profile/contents.h"
#include "profile/table_reader.h"
#include "profile/table_writer.h"

#include <string.h>

static const struct table_shape lines_shape = {
    .name = "contended_lines",
    .columns = "cpu INTEGER NOT NULL REFERENCES cpus, process INTEGER NOT NULL, "
               "address INTEGER NOT NULL, line_bytes INTEGER NOT NULL, memory TEXT, "
               "lines INTEGER NOT NULL, threads INTEGER NOT NULL, misses INTEGER NOT NULL, "
               "false_misses INTEGER NOT NULL, cycles INTEGER NOT NULL",
};

static const struct table_shape accesses_shape = {
    .name = "contended_accesses",
    .columns = "cpu INTEGER NOT NULL REFERENCES cpus, rank INTEGER NOT NULL, "
               "thread INTEGER NOT NULL REFERENCES threads, object INTEGER REFERENCES objects, "
               "address INTEGER NOT NULL, code BLOB NOT NULL, function TEXT, file TEXT, "
               "line INTEGER, first_byte INTEGER NOT NULL, bytes INTEGER NOT NULL, variable TEXT, "
               "variable_offset INTEGER NOT NULL, loads INTEGER NOT NULL, "
               "stores INTEGER NOT NULL, atomics INTEGER NOT NULL, misses INTEGER NOT NULL",
};

const char *memory_kind_name(enum memory_kind kind)
{
    static const char *const names[MEMORY_KIND_COUNT] = {NULL, "static", "stack", "heap"};
    return names[kind];
}

static void clear_contention(void *contention)
{
    g_array_unref(((struct contention *)contention)->accesses);
}

GArray *contentions_new(void)
{
    GArray *contentions = g_array_new(false, false, sizeof(struct contention));
    g_array_set_clear_func(contentions, clear_contention);
    return contentions;
}

static void write_access(struct table_writer *table, const struct line_access *access)
{
    put_integer(table, access->thread + 1);
    put_integer_or_null(table, access->object);
    put_integer(table, access->address);
    put_blob(table, access->code, access->code_size);
    put_text(table, access->function);
    put_text(table, access->file);
    put_integer_or_null(table, access->line);
    put_integer(table, access->offset);
    put_integer(table, access->bytes);
    put_text(table, access->variable);
    put_integer(table, access->variable_offset);
    put_integer(table, access->loads);
    put_integer(table, access->stores);
    put_integer(table, access->atomics);
    put_integer(table, access->misses);
}

void contentions_write(struct draft *draft, size_t cpu, const GArray *contentions)
{
    for (unsigned rank = 0; rank < contentions->len; rank++) {
        const struct contention *contention = &g_array_index(contentions, struct contention, rank);
        struct table_writer *table = draft_add_table(draft, &lines_shape);
        put_integer(table, cpu + 1);
        put_integer(table, contention->process);
        put_integer(table, contention->address);
        put_integer(table, contention->line_bytes);
        put_text(table, memory_kind_name(contention->memory));
        put_integer(table, contention->lines);
        put_integer(table, contention->threads);
        put_integer(table, contention->misses);
        put_integer(table, contention->false_misses);
        put_integer(table, contention->cycles);
        table = draft_add_table(draft, &accesses_shape);
        for (unsigned i = 0; i < contention->accesses->len; i++) {
            put_integer(table, cpu + 1);
            put_integer(table, rank + 1);
            write_access(table, &g_array_index(contention->accesses, struct line_access, i));
        }
    }
}

struct reading {
    struct profile *profile;
    GArray *contentions;
};

static const char *take_name(struct profile *profile, struct table_reader *row)
{
    const char *text = take_text(row);
    return text ? g_string_chunk_insert_const(profile->text, text) : NULL;
}

static enum memory_kind take_memory(struct table_reader *row)
{
    const char *name = take_text(row);
    for (enum memory_kind kind = 0; kind < MEMORY_KIND_COUNT; kind++)
        if (g_strcmp0(name, memory_kind_name(kind)) == 0)
            return kind;
    return MEMORY_UNKNOWN;
}

static bool read_line(void *context, struct table_reader *row)
{
    struct reading *reading = context;
    const struct profile_run *run = &reading->profile->run;
    size_t cpu;
    if (!take_index(row, run->cpu_count, &cpu))
        return false;
    struct contention contention = {.process = (unsigned)take_integer(row)};
    contention.address = take_integer(row);
    contention.line_bytes = (unsigned)take_integer(row);
    contention.memory = take_memory(row);
    contention.lines = take_integer(row);
    contention.threads = take_integer(row);
    contention.misses = take_integer(row);
    contention.false_misses = take_integer(row);
    contention.cycles = take_integer(row);
    if (cpu == run->cpus->position) {
        contention.accesses = g_array_new(false, false, sizeof(struct line_access));
        g_array_append_val(reading->contentions, contention);
    }
    return contention.lines && contention.misses && contention.false_misses <= contention.misses;
}

static bool read_access(void *context, struct table_reader *row)
{
    struct reading *reading = context;
    struct profile *profile = reading->profile;
    size_t cpu, rank, thread;
    if (!take_index(row, profile->run.cpu_count, &cpu) || !take_index(row, UINT_MAX, &rank) ||
        !take_index(row, UINT_MAX, &thread))
        return false;
    uint64_t object = take_integer(row);
    struct line_access access = {.thread = (unsigned)thread, .object = (unsigned)object};
    access.address = take_integer(row);
    struct unpacker code = take_blob(row);
    if (object > profile->run.object_count || !code.at ||
        (size_t)(code.end - code.at) > sizeof access.code)
        return false;
    access.code_size = (uint8_t)(code.end - code.at);
    memcpy(access.code, code.at, access.code_size);
    access.function = take_name(profile, row);
    access.file = take_name(profile, row);
    access.line = (unsigned)take_integer(row);
    access.offset = (unsigned)take_integer(row);
    access.bytes = (unsigned)take_integer(row);
    access.variable = take_name(profile, row);
    access.variable_offset = take_integer(row);
    access.loads = take_integer(row);
    access.stores = take_integer(row);
    access.atomics = take_integer(row);
    access.misses = take_integer(row);
    if (cpu != profile->run.cpus->position)
        return true;
    if (rank >= reading->contentions->len)
        return false;
    g_array_append_val(g_array_index(reading->contentions, struct contention, rank).accesses,
                       access);
    return true;
}

GArray *contentions_read(struct profile *profile, struct error *error)
{
    const struct archive *archive = profile->archive;
    g_autoptr(GArray) contentions = contentions_new();
    struct reading reading = {profile, contentions};
    if (table_exists(archive, &lines_shape) &&
        !(table_read_shape(archive, &lines_shape, read_line, &reading, error) &&
          table_read_shape(archive, &accesses_shape, read_access, &reading, error)))
        return NULL;
    for (unsigned i = 0; i < contentions->len; i++) {
        if (!g_array_index(contentions, struct contention, i).accesses->len) {
            archive_damaged(archive, error, "its table '%s' lacks a line", accesses_shape.name);
            return NULL;
        }
    }
    return g_steal_pointer(&contentions);
}
