#include "profile/inline_writer.h"

#include "profile/inlines.h"
#include "profile/sources.h"
#include "profile/table_writer.h"

#include <string.h>

struct function_key {
    const char *symbol;
    guint source, line;
};

struct inline_writer {
    struct table_writer *sources, *functions, *frames, *ranges;
    GHashTable *source_ids;   /* by path */
    GHashTable *function_ids; /* by struct function_key */
    uint64_t frame_count;
};

static guint hash_function(const void *pointer)
{
    const struct function_key *key = pointer;
    return (g_str_hash(key->symbol) * 1000003U + key->source) * 1000003U + key->line;
}

static gboolean equal_functions(const void *left, const void *right)
{
    const struct function_key *a = left, *b = right;
    return a->source == b->source && a->line == b->line && strcmp(a->symbol, b->symbol) == 0;
}

/* `address` is of code that was compiled from the file. */
static guint source_id(struct inline_writer *writer, struct object *object, const char *path,
                       uint64_t address)
{
    guint id = path ? GPOINTER_TO_UINT(g_hash_table_lookup(writer->source_ids, path)) : 0;
    if (id || !path)
        return id;
    id = g_hash_table_size(writer->source_ids) + 1;
    g_hash_table_insert(writer->source_ids, (char *)path, GUINT_TO_POINTER(id));

    struct stat status;
    g_autoptr(GString) bytes = source_read_bytes(path, &status);
    g_autofree char *md5 =
        bytes ? g_compute_checksum_for_data(G_CHECKSUM_MD5, (const guchar *)bytes->str, bytes->len)
              : NULL;
    put_integer(writer->sources, id);
    put_text(writer->sources, path);
    put_text(writer->sources, md5);
    put_text(writer->sources, object_source_md5(object, path, address));
    put_integer(writer->sources, bytes && object_is_older_than(object, status.st_mtim));
    return id;
}

static guint function_id(struct inline_writer *writer, struct function_key key)
{
    guint id = GPOINTER_TO_UINT(g_hash_table_lookup(writer->function_ids, &key));
    if (id)
        return id;
    id = g_hash_table_size(writer->function_ids) + 1;
    g_hash_table_insert(writer->function_ids, g_memdup2(&key, sizeof key), GUINT_TO_POINTER(id));
    put_integer(writer->functions, id);
    put_text(writer->functions, key.symbol);
    put_integer_or_null(writer->functions, key.source);
    put_integer_or_null(writer->functions, key.line);
    return id;
}

static void write_line_sources(struct inline_writer *writer, struct object *object,
                               const uint64_t *addresses, size_t count)
{
    const char *recent = NULL;
    for (size_t i = 0; i < count; i++) {
        const char *path = object_line_at(object, addresses[i]).file;
        if (path != recent)
            source_id(writer, object, path, addresses[i]);
        recent = path;
    }
}

static void write_frames(struct inline_writer *writer, struct object *object,
                         const GPtrArray *calls)
{
    for (guint i = 0; i < calls->len; i++) {
        const struct inlined_call *call = calls->pdata[i];
        guint declared = source_id(writer, object, call->declared.file, call->address);
        guint called = source_id(writer, object, call->called.file, call->address);
        guint function =
            function_id(writer, (struct function_key){call->symbol, declared, call->declared.line});
        put_integer(writer->frames, writer->frame_count + i + 1);
        put_integer_or_null(writer->frames,
                            call->caller ? writer->frame_count + call->caller->index + 1 : 0);
        put_integer(writer->frames, function);
        put_integer_or_null(writer->frames, called);
        put_integer_or_null(writer->frames, call->called.line);
    }
}

static void write_ranges(struct inline_writer *writer, size_t id,
                         const struct recorded_object *object,
                         const struct inlined_call *const *innermost)
{
    const struct recorded_instruction *code = object->instructions;
    for (size_t first = 0, next = 0; first < object->instruction_count; first = next) {
        while (next < object->instruction_count && innermost[next] == innermost[first])
            next++;
        if (!innermost[first])
            continue;
        put_integer(writer->ranges, id);
        put_integer(writer->ranges, code[first].address);
        put_integer(writer->ranges,
                    code[next - 1].address + code[next - 1].size - code[first].address);
        put_integer(writer->ranges, writer->frame_count + innermost[first]->index + 1);
    }
}

static void write_object(struct inline_writer *writer, size_t id,
                         const struct recorded_object *object)
{
    size_t count = object->instruction_count;
    g_autofree uint64_t *addresses = g_new(uint64_t, count);
    g_autofree const struct inlined_call **innermost = g_new(const struct inlined_call *, count);
    for (size_t i = 0; i < count; i++)
        addresses[i] = object->instructions[i].address;
    write_line_sources(writer, object->symbols, addresses, count);
    g_autoptr(GPtrArray) calls = object_inlined_calls(object->symbols, addresses, count, innermost);
    write_frames(writer, object->symbols, calls);
    write_ranges(writer, id, object, innermost);
    writer->frame_count += calls->len;
}

void write_inlines_and_sources(struct draft *draft, const struct recorded_object *objects,
                               size_t count)
{
    g_autoptr(GHashTable) source_ids = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) function_ids =
        g_hash_table_new_full(hash_function, equal_functions, g_free, NULL);
    struct inline_writer writer = {.source_ids = source_ids, .function_ids = function_ids};
    writer.sources = draft_add_table(draft, &sources_shape);
    writer.functions = draft_add_table(draft, &inline_functions_shape);
    writer.frames = draft_add_table(draft, &inline_frames_shape);
    writer.ranges = draft_add_table(draft, &inline_ranges_shape);
    for (size_t i = 0; i < count; i++)
        if (objects[i].symbols && objects[i].instruction_count > 0 &&
            object_has_lines(objects[i].symbols))
            write_object(&writer, i + 1, &objects[i]);
}
