#include "profile/values.h"

#include "profile/contents.h"
#include "profile/row_set.h"
#include "profile/table_reader.h"
#include "profile/table_writer.h"

#include <string.h>

enum {
    COUNT_BYTES = 8,
    CYCLE_BYTES = 6,
    THREAD_BYTES = 3,
    TIME_BYTES = CYCLE_BYTES + THREAD_BYTES,
    LONGEST_VALUE = 256,
};

static const struct table_shape summary_shape = {
    .name = "value_summary",
    .columns = "max_distinct INTEGER, max_sequence INTEGER, first_dropped_cycle INTEGER, "
               "has_cycles INTEGER"};

static const struct table_shape values_shape = {
    .name = "instruction_values",
    .columns = "object INTEGER, address INTEGER, code BLOB, bytes INTEGER, lane_bytes INTEGER, "
               "is_float INTEGER, executions INTEGER, distinct_values INTEGER, is_capped INTEGER, "
               "top BLOB, sequence BLOB"};

static void pack_number(GByteArray *blob, uint64_t number, unsigned bytes)
{
    number = GUINT64_TO_LE(number);
    g_byte_array_append(blob, (const uint8_t *)&number, bytes);
}

static uint64_t number_at(const uint8_t *at, unsigned bytes)
{
    uint64_t number = 0;
    memcpy(&number, at, bytes);
    return GUINT64_FROM_LE(number);
}

void values_pack_frequent(GByteArray *top, struct frequent_value frequent, unsigned bytes)
{
    pack_number(top, frequent.count, COUNT_BYTES);
    g_byte_array_append(top, frequent.value, bytes);
}

void values_pack_timed(GByteArray *sequence, struct timed_value timed, unsigned bytes)
{
    pack_number(sequence, timed.cycle, CYCLE_BYTES);
    pack_number(sequence, timed.thread, THREAD_BYTES);
    g_byte_array_append(sequence, timed.value, bytes);
}

size_t values_top_count(const struct instruction_values *values)
{
    return values->top->len / (COUNT_BYTES + values->type.bytes);
}

size_t values_sequence_count(const struct instruction_values *values)
{
    return values->sequence->len / (TIME_BYTES + values->type.bytes);
}

struct frequent_value values_top_at(const struct instruction_values *values, size_t index)
{
    const uint8_t *at = values->top->data + index * (COUNT_BYTES + values->type.bytes);
    return (struct frequent_value){number_at(at, COUNT_BYTES), at + COUNT_BYTES};
}

struct timed_value values_sequence_at(const struct instruction_values *values, size_t index)
{
    const uint8_t *at = values->sequence->data + index * (TIME_BYTES + values->type.bytes);
    return (struct timed_value){number_at(at, CYCLE_BYTES),
                                (unsigned)number_at(at + CYCLE_BYTES, THREAD_BYTES),
                                at + TIME_BYTES};
}

void value_append_hex(GString *text, const uint8_t *value, unsigned bytes)
{
    bool has_begun = false;
    for (unsigned place = 2 * bytes; place--;) {
        unsigned digit = value[place / 2] >> 4 * (place % 2) & 15;
        has_begun |= digit || !place;
        if (has_begun)
            g_string_append_c(text, "0123456789abcdef"[digit]);
    }
}

struct table_writer *values_start_writing(struct draft *draft, const struct values_summary *summary)
{
    struct table_writer *table = draft_add_table(draft, &summary_shape);
    put_integer(table, summary->max_distinct);
    put_integer(table, summary->max_sequence);
    put_integer(table, summary->first_dropped_cycle);
    put_integer(table, summary->has_cycles);
    return draft_add_table(draft, &values_shape);
}

void values_write(struct table_writer *table, const struct value_source *source,
                  const struct instruction_values *values)
{
    put_integer(table, source->object);
    put_integer(table, source->address);
    put_blob(table, source->code, source->code_size);
    put_integer(table, values->type.bytes);
    put_integer(table, values->type.lane_bytes);
    put_integer(table, values->type.is_float);
    put_integer(table, values->executions);
    put_integer(table, values->distinct);
    put_integer(table, values->is_capped);
    put_blob(table, values->top->data, values->top->len);
    put_blob(table, values->sequence->data, values->sequence->len);
}

bool values_exist(const struct profile *profile)
{
    return table_exists(profile->archive, &summary_shape);
}

static bool read_summary(void *context, struct table_reader *row)
{
    struct values_summary *summary = context;
    summary->max_distinct = take_integer(row);
    summary->max_sequence = take_integer(row);
    summary->first_dropped_cycle = take_integer(row);
    summary->has_cycles = take_integer(row);
    return true;
}

struct reading {
    const struct profile_run *run;
    GHashTable *rows;
    GArray *values;
};

static const struct profile_row *take_row(const struct reading *reading, struct table_reader *row)
{
    size_t object;
    if (!take_index(row, reading->run->object_count, &object))
        return NULL;
    struct profile_row key = {.object = &reading->run->objects[object],
                              .address = take_integer(row)};
    struct unpacker code = take_blob(row);
    if (!code.at || (size_t)(code.end - code.at) > sizeof key.code)
        return NULL;
    key.code_size = (uint8_t)(code.end - code.at);
    memcpy(key.code, code.at, key.code_size);
    return g_hash_table_lookup(reading->rows, &key);
}

static GByteArray *take_bytes(struct table_reader *row)
{
    struct unpacker blob = take_blob(row);
    GByteArray *bytes = g_byte_array_new();
    return blob.at ? g_byte_array_append(bytes, blob.at, (guint)(blob.end - blob.at)) : bytes;
}

static bool read_values(void *context, struct table_reader *row)
{
    struct reading *reading = context;
    struct instruction_values values = {.row = take_row(reading, row)};
    if (!values.row)
        return false;
    struct value_type *type = &values.type;
    type->bytes = (unsigned)take_integer(row);
    type->lane_bytes = (unsigned)take_integer(row);
    type->is_float = take_integer(row);
    values.executions = take_integer(row);
    values.distinct = take_integer(row);
    values.is_capped = take_integer(row);
    values.top = take_bytes(row);
    values.sequence = take_bytes(row);
    g_array_append_val(reading->values, values);
    return type->bytes && type->bytes <= LONGEST_VALUE && type->lane_bytes &&
           type->bytes % type->lane_bytes == 0 && values_top_count(&values) &&
           values.executions >= MAX(1, values_sequence_count(&values));
}

static void clear_values(void *element)
{
    struct instruction_values *values = element;
    g_byte_array_unref(values->top);
    g_byte_array_unref(values->sequence);
}

GArray *values_read(const struct profile *profile, const struct profile_row *const *rows,
                    size_t row_count, struct values_summary *summary, struct error *error)
{
    g_autoptr(GHashTable) known = row_set_new();
    for (size_t i = 0; i < row_count; i++)
        g_hash_table_add(known, (void *)rows[i]);
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(struct instruction_values));
    g_array_set_clear_func(values, clear_values);
    struct reading reading = {profile_run(profile), known, values};
    bool is_read =
        table_read_shape(profile->archive, &summary_shape, read_summary, summary, error) &&
        table_read_shape(profile->archive, &values_shape, read_values, &reading, error);
    return is_read ? g_steal_pointer(&values) : NULL;
}
