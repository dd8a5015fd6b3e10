#include "profile/code_writer.h"

#include "profile/packing.h"

#include <string.h>

struct function_sums {
    uint64_t id;
    struct costs costs[]; /* for each CPU */
};

struct code_writer {
    struct draft *draft;
    const struct recording *recording;
    GHashTable *file_ids;
    struct source_line recent_line;
    uint32_t recent_file_id;
    GPtrArray *functions; /* of struct function_sums, by id */

    /* The current stretch of instructions, which all lie in one function. */
    struct function_sums *function;
    uint64_t end;
    GByteArray *instructions;
    GPtrArray *costs; /* a GByteArray for each CPU */
    uint64_t stretch_count;
};

static uint32_t file_id(struct code_writer *writer, struct source_line line)
{
    if (!line.file)
        return 0;
    if (line.file == writer->recent_line.file)
        return writer->recent_file_id;
    uint32_t *id = g_hash_table_lookup(writer->file_ids, line.file);
    if (!id) {
        id = g_new(uint32_t, 1);
        *id = g_hash_table_size(writer->file_ids) + 1;
        g_hash_table_insert(writer->file_ids, (char *)line.file, id);
        struct table_writer *files = draft_table(writer->draft, TABLE_FILES);
        put_integer(files, *id);
        put_text(files, line.file);
    }
    writer->recent_line = line;
    writer->recent_file_id = *id;
    return *id;
}

/* A NULL function stands for all of the object's code that lies in none. */
static struct function_sums *add_function(struct code_writer *writer, uint64_t object_id,
                                          struct object *symbols, const struct function *function)
{
    struct function_sums *sums =
        g_malloc0(sizeof *sums + writer->recording->cpu_count * sizeof(struct costs));
    g_ptr_array_add(writer->functions, sums);
    sums->id = writer->functions->len;

    struct source_line line = {0};
    if (function)
        line = object_function_line(symbols, function);
    struct table_writer *table = draft_table(writer->draft, TABLE_FUNCTIONS);
    put_integer(table, sums->id);
    put_integer(table, object_id);
    put_integer(table, function ? function->address : 0);
    put_integer_or_null(table, function ? function->size : 0);
    put_text(table, function ? function->symbol : NULL);
    put_integer_or_null(table, file_id(writer, line));
    put_integer_or_null(table, line.line);
    return sums;
}

static void end_stretch(struct code_writer *writer)
{
    if (!writer->function)
        return;
    struct table_writer *table = draft_table(writer->draft, TABLE_CODE);
    put_integer(table, ++writer->stretch_count);
    put_integer(table, writer->function->id);
    put_blob(table, writer->instructions->data, writer->instructions->len);
    g_byte_array_set_size(writer->instructions, 0);

    table = draft_table(writer->draft, TABLE_CODE_COSTS);
    for (guint cpu = 0; cpu < writer->costs->len; cpu++) {
        GByteArray *costs = writer->costs->pdata[cpu];
        put_integer(table, writer->stretch_count);
        put_integer(table, cpu + 1);
        put_blob(table, costs->data, costs->len);
        g_byte_array_set_size(costs, 0);
    }
    writer->function = NULL;
    writer->end = 0;
}

static void add_instruction(struct code_writer *writer, struct object *symbols,
                            const struct recorded_instruction *instruction,
                            const struct costs *by_cpu)
{
    struct source_line line = {0};
    if (symbols)
        line = object_line_at(symbols, instruction->address);
    struct packed_instruction packed = {
        .address = instruction->address,
        .file = file_id(writer, line),
        .line = line.line,
        .size = MIN(instruction->size, sizeof packed.bytes),
    };
    memcpy(packed.bytes, instruction->bytes, sizeof packed.bytes);
    pack_instruction(writer->instructions, &packed, writer->end);
    writer->end = packed.address + packed.size;

    for (guint cpu = 0; cpu < writer->costs->len; cpu++) {
        struct costs costs = by_cpu[cpu];
        for (unsigned field = 0; field < COST_COUNT; field++)
            if (!cost_is_modelled(writer->recording->modelled, field))
                COST_FIELD(&costs, field) = 0;
        pack_costs(writer->costs->pdata[cpu], &costs);
        costs_add(&writer->function->costs[cpu], &costs);
    }
}

/* Returns false if the instruction costs nothing on any CPU. */
static bool take_next_costs(struct unpacker *packed, struct costs *costs, size_t cpu_count)
{
    static const struct costs nothing;
    bool has_cost = false;
    for (size_t cpu = 0; cpu < cpu_count; cpu++)
        if (unpack_costs(packed, &costs[cpu]) && memcmp(&costs[cpu], &nothing, sizeof nothing) != 0)
            has_cost = true;
    return has_cost;
}

static void add_object(struct code_writer *writer, uint64_t id,
                       const struct recorded_object *object)
{
    struct table_writer *table = draft_table(writer->draft, TABLE_OBJECTS);
    put_integer(table, id);
    put_text(table, object->path);
    put_text(table, object->symbols ? object_build_id(object->symbols) : NULL);
    put_integer(table, object->is_main);
    if (object->instruction_count == 0)
        return;

    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    const struct function *current = NULL;
    size_t cpu_count = writer->recording->cpu_count;
    g_autofree struct costs *costs = g_new(struct costs, cpu_count);
    struct unpacker packed = {object->costs->data, object->costs->data + object->costs->len};
    for (size_t i = 0; i < object->instruction_count; i++) {
        const struct recorded_instruction *instruction = &object->instructions[i];
        if (!take_next_costs(&packed, costs, cpu_count))
            continue;
        const struct function *function =
            object->symbols ? object_function_at(object->symbols, instruction->address) : NULL;
        if (!writer->function || function != current) {
            end_stretch(writer);
            current = function;
            writer->function = g_hash_table_lookup(known, function);
        }
        if (!writer->function) {
            writer->function = add_function(writer, id, object->symbols, function);
            g_hash_table_insert(known, (struct function *)function, writer->function);
        }
        add_instruction(writer, object->symbols, instruction, costs);
    }
    end_stretch(writer);
}

static void write_function_costs(const struct code_writer *writer, struct costs *totals)
{
    struct table_writer *table = draft_table(writer->draft, TABLE_FUNCTION_COSTS);
    for (guint i = 0; i < writer->functions->len; i++) {
        const struct function_sums *sums = writer->functions->pdata[i];
        for (size_t cpu = 0; cpu < writer->recording->cpu_count; cpu++) {
            put_integer(table, sums->id);
            put_integer(table, cpu + 1);
            put_costs(table, &sums->costs[cpu], writer->recording->modelled, true);
            costs_add(&totals[cpu], &sums->costs[cpu]);
        }
    }
}

static void load_symbols(const struct recording *recording)
{
    g_autofree struct object **executed = g_new(struct object *, recording->object_count);
    size_t count = 0;
    for (size_t i = 0; i < recording->object_count; i++)
        if (recording->objects[i].symbols && recording->objects[i].instruction_count > 0)
            executed[count++] = recording->objects[i].symbols;
    object_load_all(executed, count);
}

static void free_blob(void *blob)
{
    g_byte_array_unref(blob);
}

void write_code(struct draft *draft, const struct recording *recording, struct costs *totals)
{
    g_autoptr(GHashTable) file_ids = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_autoptr(GPtrArray) functions = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GByteArray) instructions = g_byte_array_new();
    g_autoptr(GPtrArray) costs = g_ptr_array_new_with_free_func(free_blob);
    for (size_t cpu = 0; cpu < recording->cpu_count; cpu++)
        g_ptr_array_add(costs, g_byte_array_new());
    struct code_writer writer = {
        .draft = draft,
        .recording = recording,
        .file_ids = file_ids,
        .functions = functions,
        .instructions = instructions,
        .costs = costs,
    };
    load_symbols(recording);
    for (size_t i = 0; i < recording->object_count; i++)
        add_object(&writer, i + 1, &recording->objects[i]);
    write_function_costs(&writer, totals);
}
