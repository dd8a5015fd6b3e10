#include "views/render/values_json.h"

#include "views/render/json.h"
#include "views/render/value_text.h"

#include <inttypes.h>

enum {
    SCHEMA_VERSION = 1
};

typedef json_t *element_maker(const struct values_report *values, size_t index, GString *scratch);

static json_t *json_value(struct value_type type, const uint8_t *value, GString *scratch)
{
    json_t *object = json_pack("{ss}", "value", value_hex(scratch, type, value));
    json_object_set_new(object, "shown", json_string(value_shown(scratch, type, value)));
    return object;
}

static void add_origin(json_t *object, const struct profile_row *row)
{
    json_object_set_new(object, "function", json_text(row->function->name));
    json_object_set_new(object, "object", json_text(row->object->name));
    json_object_set_new(object, "file", json_text(row->file));
    json_object_set_new(object, "line", json_count(row->line, row->line != 0));
}

static json_t *make_row(const struct values_report *values, size_t index, GString *scratch)
{
    const struct instruction_values *one = values->chosen->pdata[index];
    json_t *top = json_array();
    for (size_t i = 0; i < values_top_count(one); i++) {
        struct frequent_value frequent = values_top_at(one, i);
        json_t *element = json_value(one->type, frequent.value, scratch);
        json_object_set_new(element, "count", json_count(frequent.count, true));
        json_array_append_new(top, element);
    }
    json_t *row = json_pack("{ss so}", "id", one->row->id, "address",
                            json_sprintf("0x%" PRIx64, one->row->address));
    add_origin(row, one->row);
    json_object_update_new(
        row, json_pack("{so ss sI sI sb sI sb so}", "text",
                       json_text(report_disassemble(values->report, one->row)), "type",
                       value_type_name(scratch, one->type), "executions",
                       (json_int_t)one->executions, "distinct", (json_int_t)one->distinct,
                       "constant", values_are_constant(one), "redundant",
                       (json_int_t)values_redundant(one), "capped", one->is_capped, "top", top));
    return row;
}

static json_t *make_line(const struct values_report *values, size_t index, GString *scratch)
{
    (void)scratch;
    const struct redundant_line *line = &g_array_index(values->lines, struct redundant_line, index);
    json_t *object = json_pack("{sI sI}", "redundant", (json_int_t)line->redundant, "executions",
                               (json_int_t)line->executions);
    add_origin(object, line->row);
    return object;
}

static json_t *make_listed(const struct values_report *values, size_t index, GString *scratch)
{
    const struct listed_value *listed = &g_array_index(values->listed, struct listed_value, index);
    json_t *object = json_value(listed->of->type, listed->timed.value, scratch);
    json_object_set_new(object, "cycle",
                        json_count(listed->timed.cycle, values->summary.has_cycles));
    json_object_set_new(object, "thread", json_count(listed->timed.thread, true));
    json_object_set_new(object, "id", json_string(listed->of->row->id));
    return object;
}

static void print_array(const struct output *output, const struct values_report *values,
                        const char *key, size_t count, element_maker *make)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    size_t shown = output->top ? MIN(output->top, count) : count;
    fprintf(output->file, ",\n  \"%s\": [", key);
    for (size_t i = 0; i < shown && !ferror(output->file); i++) {
        fputs(i ? ",\n    " : "\n    ", output->file);
        json_print_value(output->file, make(values, i, scratch));
    }
    fputs("\n  ]", output->file);
}

void render_values_json(const struct output *output, const struct values_report *values)
{
    const struct profile_run *run = values->report->run;
    g_autoptr(GPtrArray) warnings = values_warnings(values);
    g_ptr_array_add(warnings, NULL);
    json_t *document =
        json_pack("{si so so sb so sI sI sI sI sb}", "schema_version", SCHEMA_VERSION, "command",
                  json_texts(run->command), "cpu", json_text(values->report->cpu->name), "complete",
                  run->complete, "warnings", json_texts((const char *const *)warnings->pdata),
                  "max_distinct", (json_int_t)values->summary.max_distinct, "max_sequence",
                  (json_int_t)values->summary.max_sequence, "executions",
                  (json_int_t)values->executions, "redundant", (json_int_t)values->redundant,
                  "capped", values->listed ? values->is_list_capped : values->capped > 0);
    json_print_open(output->file, document, 0);
    if (values->listed)
        print_array(output, values, "values", values->listed->len, make_listed);
    else
        print_array(output, values, "lines", values->lines->len, make_line);
    if (!values->listed || values->query.id)
        print_array(output, values, "rows", values->chosen->len, make_row);
    fputs("\n}\n", output->file);
}
