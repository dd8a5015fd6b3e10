#include "profile/code_rows.h"

#include "profile/table_reader.h"

#include <string.h>

struct line_key {
    guint function, file, line;
    guint row;
};

struct code_reader {
    struct row_builder *builder;
    GHashTable *lines; /* a set of struct line_key; NULL when grouping by instruction */
    GArray *row_of;    /* for each instruction, the index of the row that takes its costs */
    GArray *ends;      /* for each stretch of code, the number of instructions up to its end */
    GString *scratch;
};

static guint hash_line(const void *pointer)
{
    const struct line_key *key = pointer;
    return (key->function * 1000003U + key->file) * 1000003U + key->line;
}

static gboolean equal_lines(const void *left, const void *right)
{
    const struct line_key *a = left, *b = right;
    return a->function == b->function && a->file == b->file && a->line == b->line;
}

static struct profile_row *add_row(struct row_builder *builder, size_t function, const char *file,
                                   unsigned line)
{
    const struct stored_function *stored = profile_function(builder->profile, function);
    struct profile_row *row = row_builder_add(builder);
    row->object = stored->object;
    row->function = &stored->function;
    row->file = file;
    row->line = line;
    return row;
}

static guint line_row(struct code_reader *reader, size_t function, const char *file,
                      const struct packed_instruction *instruction)
{
    struct row_builder *builder = reader->builder;
    struct line_key key = {(guint)function, instruction->file, instruction->line,
                           builder->rows->len};
    const struct line_key *known = g_hash_table_lookup(reader->lines, &key);
    if (known)
        return known->row;
    g_hash_table_add(reader->lines, g_memdup2(&key, sizeof key));
    struct profile_row *row = add_row(builder, function, file, key.line);
    row->id = row_builder_text(builder, "l%u", key.row + 1);
    row->name = file ? row_builder_text(builder, "%s:%u", path_last_part(file), key.line)
                     : row->function->name;
    return key.row;
}

/* `start`, `middle` and the number, joined. printf() would take most of the time that a million
 * rows do. */
static const char *numbered(struct code_reader *reader, const char *start, const char *middle,
                            uint64_t number, unsigned base)
{
    char digits[20], *end = digits + sizeof digits, *first = end;
    do
        *--first = "0123456789abcdef"[number % base];
    while ((number /= base) > 0);
    GString *text = g_string_append(g_string_assign(reader->scratch, start), middle);
    g_string_append_len(text, first, end - first);
    return g_string_chunk_insert_len(reader->builder->text, text->str, (gssize)text->len);
}

static guint instruction_row(struct code_reader *reader, size_t function, const char *file,
                             const struct packed_instruction *instruction)
{
    struct row_builder *builder = reader->builder;
    struct profile_row *row = add_row(builder, function, file, instruction->line);
    row->id = numbered(reader, "i", "", builder->rows->len, 10);
    row->address = instruction->address;
    row->code_size = instruction->size;
    memcpy(row->code, instruction->bytes, sizeof row->code);
    if (row->function->symbol)
        row->name =
            numbered(reader, row->function->name, "+0x", row->address - row->function->address, 16);
    else
        row->name = numbered(reader, row->object->name, "+0x", row->address, 16);
    return builder->rows->len - 1;
}

static bool read_stretch(void *context, struct table_reader *row)
{
    struct code_reader *reader = context;
    const struct profile *profile = reader->builder->profile;
    size_t function;
    if (take_integer(row) != reader->ends->len + 1 ||
        !take_index(row, profile->functions->len, &function))
        return false;
    struct unpacker blob = take_blob(row);
    struct packed_instruction instruction = {0};
    while (blob.at != blob.end) {
        const char *file;
        if (!unpack_instruction(&blob, &instruction) ||
            !profile_file(profile, instruction.file, &file))
            return false;
        guint index = reader->lines ? line_row(reader, function, file, &instruction)
                                    : instruction_row(reader, function, file, &instruction);
        g_array_append_val(reader->row_of, index);
    }
    g_array_append_val(reader->ends, reader->row_of->len);
    return true;
}

static bool read_stretch_costs(void *context, struct table_reader *row)
{
    struct code_reader *reader = context;
    size_t stretch;
    if (!take_index(row, reader->ends->len, &stretch))
        return false;
    uint64_t cpu = take_integer(row) - 1;
    struct unpacker blob = take_blob(row);
    if (cpu != reader->builder->profile->run.cpus[reader->builder->cpu].position)
        return true;
    guint first = stretch ? g_array_index(reader->ends, guint, stretch - 1) : 0;
    for (guint i = first; i < g_array_index(reader->ends, guint, stretch); i++) {
        struct costs costs;
        if (!unpack_stored_costs(&blob, &reader->builder->profile->archive->costs, &costs))
            return false;
        guint index = g_array_index(reader->row_of, guint, i);
        costs_add(&row_builder_at(reader->builder, index)->costs, &costs);
    }
    return blob.at == blob.end;
}

static bool read_code(struct row_builder *builder, GHashTable *lines, struct error *error)
{
    g_autoptr(GArray) row_of = g_array_new(FALSE, FALSE, sizeof(guint));
    g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(guint));
    g_autoptr(GString) scratch = g_string_new(NULL);
    struct code_reader reader = {builder, lines, row_of, ends, scratch};
    const struct archive *archive = builder->profile->archive;
    return table_read(archive, TABLE_CODE, read_stretch, &reader, error) &&
           table_read(archive, TABLE_CODE_COSTS, read_stretch_costs, &reader, error);
}

static int compare_lines(const void *left, const void *right)
{
    const struct profile_row *a = left, *b = right;
    if (a->function != b->function)
        return a->function < b->function ? -1 : 1;
    if (a->file != b->file)
        return g_strcmp0(a->file, b->file);
    return (a->line > b->line) - (a->line < b->line);
}

bool read_line_rows(struct row_builder *builder, struct error *error)
{
    g_autoptr(GHashTable) lines = g_hash_table_new_full(hash_line, equal_lines, g_free, NULL);
    if (!read_code(builder, lines, error))
        return false;
    g_array_sort(builder->rows, compare_lines);
    return true;
}

bool read_instruction_rows(struct row_builder *builder, struct error *error)
{
    return read_code(builder, NULL, error);
}
