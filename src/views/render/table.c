#include "views/render/table.h"

#include "views/render/table_text.h"
#include "views/render/text.h"

#include <glib.h>
#include <inttypes.h>

static void print_value(const struct output *output, enum column_kind kind, struct cell cell)
{
    bool is_json = output->format == FORMAT_JSON;
    if (!cell.has_value) {
        fputs(is_json ? "null" : "", output->file);
        return;
    }
    switch (kind) {
    case COLUMN_TEXT:
    case COLUMN_NAME:
        if (is_json) {
            json_print_value(output->file, json_text(cell.text));
        } else {
            g_autofree char *field = text_csv(cell.text);
            fputs(field, output->file);
        }
        break;
    case COLUMN_FLAG:
        fputs(cell.count ? "true" : "false", output->file);
        break;
    case COLUMN_COUNT:
    case COLUMN_DIFFERENCE:
        fprintf(output->file, "%" PRId64, cell.count);
        break;
    case COLUMN_NUMBER:
    case COLUMN_SHARE:
    case COLUMN_RATIO:
        json_print_value(output->file, json_real(cell.number));
        break;
    }
}

static void print_csv_header(const struct table *table, FILE *file)
{
    const char *separator = "";
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        if (!column->key)
            continue;
        g_autofree char *name = column->group ? g_strconcat(column->group, ".", column->key, NULL)
                                              : g_strdup(column->key);
        g_autofree char *field = text_csv(name);
        fprintf(file, "%s%s", separator, field);
        separator = ",";
    }
    fputc('\n', file);
}

static void print_csv(const struct table *table, const struct output *output, size_t rows)
{
    if (!table->is_continuation)
        print_csv_header(table, output->file);
    g_autofree struct cell *cells = g_new(struct cell, table->column_count);
    for (size_t row = 0; row < rows && !ferror(output->file); row++) {
        table_fetch_row(table, row, cells);
        const char *separator = "";
        for (size_t i = 0; i < table->column_count; i++) {
            if (!table->columns[i].key)
                continue;
            fputs(separator, output->file);
            print_value(output, table->columns[i].kind, cells[i]);
            separator = ",";
        }
        fputc('\n', output->file);
    }
}

static void print_json_key(FILE *file, const char *separator, const char *key)
{
    fputs(separator, file);
    fputc('"', file);
    fputs(key, file);
    fputs("\": ", file);
}

static void print_json_row(const struct table *table, const struct output *output,
                           const struct cell *cells)
{
    const char *separator = "";
    const char *open_group = NULL;
    fputc('{', output->file);
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        if (!column->key)
            continue;
        if (g_strcmp0(column->group, open_group) != 0) {
            if (open_group)
                fputc('}', output->file);
            open_group = column->group;
            if (open_group) {
                print_json_key(output->file, separator, open_group);
                separator = "{";
            }
        }
        print_json_key(output->file, separator, column->key);
        print_value(output, column->kind, cells[i]);
        separator = ", ";
    }
    fputs(open_group ? "}}" : "}", output->file);
}

void table_print_json(const struct table *table, const struct output *output, json_t *document,
                      int depth)
{
    int indent = 2 * depth;
    size_t rows = table_rows_shown(table, output);
    g_autofree struct cell *cells = g_new(struct cell, table->column_count);
    json_print_open(output->file, document, depth);
    fprintf(output->file, ",\n%*s\"rows\": [", indent + 2, "");
    for (size_t row = 0; row < rows && !ferror(output->file); row++) {
        table_fetch_row(table, row, cells);
        fprintf(output->file, "%s\n%*s", row ? "," : "", indent + 4, "");
        print_json_row(table, output, cells);
    }
    fprintf(output->file, "\n%*s]\n%*s}", indent + 2, "", indent, "");
}

size_t table_rows_shown(const struct table *table, const struct output *output)
{
    size_t top = output->top == 0 && output_is_text(output) ? table->default_top : output->top;
    return top ? MIN(top, table->row_count) : table->row_count;
}

void table_print(const struct table *table, const struct output *output, json_t *document)
{
    size_t rows = table_rows_shown(table, output);
    switch (output->format) {
    case FORMAT_JSON:
        table_print_json(table, output, json_incref(document), 0);
        fputc('\n', output->file);
        break;
    case FORMAT_CSV:
        print_csv(table, output, rows);
        break;
    case FORMAT_TEXT:
        table_print_text(table, output, rows);
        break;
    case FORMAT_MARKDOWN:
        table_print_markdown(table, output, rows);
        break;
    }
    json_decref(document);

    size_t left_out = table->row_count - rows;
    if (left_out > 0)
        output_line(output, STYLE_FAINT, "%s%zu more %s; --top all shows every row",
                    table->is_indented ? "  " : "", left_out, left_out == 1 ? "row" : "rows");
}
