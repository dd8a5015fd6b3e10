#include "cli/cli.h"
#include "cli/native_cpu.h"
#include "cli/run_options.h"
#include "machine/cpu/catalog.h"
#include "machine/cpu/cpu.h"
#include "machine/cpu/guest_native.h"
#include "sim/decode/decoded.h"
#include "sim/model/counters.h"
#include "views/render/table.h"

#include <stdlib.h>
#include <string.h>

enum {
    LIST_VERSION = 1
};

static void fill_cpu(void *context, size_t row, struct cell *cells)
{
    const GArray *entries = context;
    const struct catalog_entry *entry = &g_array_index(entries, struct catalog_entry, row);
    cells[0] = cell_text(entry->name);
    cells[1] = cell_text(entry->arch->name);
    cells[2] = cell_text(entry->model);
    cells[3] = cell_text(cpu_quality_names[entry->quality]);
    cells[4] = cell_count(strcmp(entry->name, entry->arch->default_cpu) == 0);
    cells[5] = cell_text(entry->relative);
}

static int list_cpus(const struct output *output)
{
    static const struct column columns[] = {
        {.key = "name", .title = "name", .kind = COLUMN_TEXT},
        {.key = "arch", .title = "arch", .kind = COLUMN_TEXT},
        {.key = "model", .title = "model", .kind = COLUMN_TEXT},
        {.key = "quality", .title = "quality", .kind = COLUMN_TEXT},
        {.key = "default", .kind = COLUMN_FLAG},
        {.key = "relative", .title = "starts from", .kind = COLUMN_TEXT},
    };
    struct error error;
    g_autoptr(GArray) entries = catalog_list(&error);
    if (!entries)
        return cli_fail(&error);
    struct table table = {
        .columns = columns,
        .column_count = G_N_ELEMENTS(columns),
        .row_count = entries->len,
        .fill = fill_cpu,
        .context = entries,
    };
    table_print(&table, output, json_pack("{s:i}", "schema_version", LIST_VERSION));
    output_gap(output);
    for (const struct arch *const *arch = arch_all; *arch; arch++)
        output_line(output, STYLE_FAINT, "The default for %s is %s.", (*arch)->name,
                    (*arch)->default_cpu);
    return STATUS_OK;
}

struct parameter_rows {
    const struct cpu *cpu;
    size_t first;
    char numbers[3][G_ASCII_DTOSTR_BUF_SIZE];
};

static struct cell value_cell(const struct parameter *parameter, double value, char *buffer)
{
    if (parameter->kind == PARAMETER_FLAG)
        return cell_text(value != 0 ? "true" : "false");
    return cell_text(g_ascii_formatd(buffer, G_ASCII_DTOSTR_BUF_SIZE, "%.10g", value));
}

static void fill_parameter(void *context, size_t row, struct cell *cells)
{
    struct parameter_rows *rows = context;
    size_t index = rows->first + row;
    const struct parameter *parameter = &parameter_table[index];
    double value = parameter_get(&rows->cpu->parameters, index);
    cells[0] = cell_text(parameter->name);
    cells[1] = value_cell(parameter, value, rows->numbers[0]);
    cells[2] = cells[7] = cell_text(parameter->unit ? parameter->unit : "");
    cells[3] = cell_text(rows->cpu->sources[index].key);
    cells[4] = cell_text(parameter->description);
    cells[5] = cell_text(rows->cpu->sources[index].citation);
    cells[6] = cell_text(parameter->group);
    cells[8] = value_cell(parameter, parameter->min, rows->numbers[1]);
    cells[9] = value_cell(parameter, parameter->max, rows->numbers[2]);
}

static void print_full_set(const struct cpu *cpu, const struct output *output)
{
    if (!g_str_equal(cpu->arch->name, "x86_64"))
        return;
    g_autoptr(GPtrArray) cpus = g_ptr_array_new();
    g_ptr_array_add(cpus, (struct cpu *)cpu);
    struct error ignored; /* the CPU has been loaded already */
    g_auto(GStrv) beyond =
        guest_hidden_by_qemu(&(struct guest_wish){.cpus = cpus, .are_named = true}, &ignored);
    g_autoptr(GString) names = g_string_new(NULL);
    for (char **name = beyond; name && *name; name++)
        if (x86_feature_named(*name)->reach == REACH_NATIVE)
            g_string_append_printf(names, " %s", *name);
    if (names->len)
        output_line(output, STYLE_PLAIN, "and in the full set, where the host has them:%s",
                    names->str);
}

static void print_summary(const struct cpu *cpu, const struct output *output)
{
    g_autofree char *features = g_strjoinv(" ", cpu->guest_features);
    output_line(output, STYLE_STRONG, "%s: %s, with LLVM's tables for %s; quality: %s", cpu->name,
                cpu->arch->name, cpu->llvm_model, cpu_quality_names[cpu->quality]);
    if (cpu->caveat)
        output_line(output, STYLE_BAD, "%s", cpu->caveat);
    g_autofree char *accuracy = scores_describe(&cpu->scores, MODEL_VERSION);
    output_line(output, STYLE_PLAIN, "accuracy: %s", accuracy);
    output_line(output, STYLE_PLAIN, "programs see: %s", *features ? features : "no extensions");
    print_full_set(cpu, output);
    output_line(output, STYLE_FAINT, "QEMU's CPU: %s", cpu->guest_cpu);
}

static void print_citations(const struct cpu *cpu, size_t rows, const struct output *output)
{
    g_autoptr(GHashTable) printed = g_hash_table_new(g_str_hash, g_str_equal);
    for (const struct cpu_source *source = cpu->sources; source < cpu->sources + rows; source++)
        if (g_hash_table_add(printed, source->key))
            output_line(output, STYLE_FAINT, "%s: %s", source->key, source->citation);
}

/* Prints a table for each group among the first `count` parameters. */
static void print_groups(struct table table, size_t count, struct output output)
{
    struct parameter_rows *rows = table.context;
    output.top = OUTPUT_ALL_ROWS;
    for (size_t end = 0; end < count; rows->first = end) {
        const char *group = parameter_table[end].group;
        while (end < count && strcmp(parameter_table[end].group, group) == 0)
            end++;
        table.row_count = end - rows->first;
        output_line(&output, STYLE_STRONG, "%s", group);
        table_print(&table, &output, NULL);
        output_gap(&output);
    }
    if (count < PARAMETER_TOTAL)
        output_line(&output, STYLE_FAINT, "%zu more; --top all shows every row",
                    PARAMETER_TOTAL - count);
}

static void print_parameters(const struct cpu *cpu, const struct output *output)
{
    /* The unit comes twice, as CSV's first five columns are fixed. */
    static const struct column columns[] = {
        {.key = "parameter", .title = "parameter", .kind = COLUMN_TEXT},
        {.key = "value", .title = "value", .kind = COLUMN_TEXT},
        {.title = "unit", .kind = COLUMN_TEXT},
        {.key = "source", .title = "source", .kind = COLUMN_TEXT},
        {.key = "meaning", .title = "meaning", .kind = COLUMN_TEXT},
        {.key = "citation", .kind = COLUMN_TEXT},
        {.key = "group", .kind = COLUMN_TEXT},
        {.key = "unit", .kind = COLUMN_TEXT},
        {.key = "min", .kind = COLUMN_TEXT},
        {.key = "max", .kind = COLUMN_TEXT},
    };
    struct parameter_rows rows = {.cpu = cpu};
    struct table table = {
        .columns = columns,
        .column_count = G_N_ELEMENTS(columns),
        .row_count = PARAMETER_TOTAL,
        .fill = fill_parameter,
        .context = &rows,
        .is_indented = true,
    };
    size_t shown = table_rows_shown(&table, output);
    print_summary(cpu, output);
    output_gap(output);
    if (output_is_text(output))
        print_groups(table, shown, *output);
    else
        table_print(&table, output, NULL);
    print_citations(cpu, shown, output);
}

/* Only the timing tables know which units there are. */
static bool check_corrections(const struct cpu *cpu, struct error *error)
{
    struct decode_cache *cache = decode_cache_new(cpu, error);
    bool is_sound = cache != NULL;
    decode_cache_free(cache);
    return is_sound;
}

static int show_cpu(const char *name, const char *changes, const struct output *output)
{
    struct error error;
    struct cpu *cpu =
        native_cpu_resolve(&name, &error) ? cpu_load_changed(name, NULL, changes, &error) : NULL;
    if (!cpu || !check_corrections(cpu, &error)) {
        cpu_free(cpu);
        return cli_fail(&error);
    }
    if (output->format == FORMAT_JSON) {
        char *description = cpu_describe(cpu);
        fprintf(output->file, "%s\n", description);
        free(description);
    } else {
        print_parameters(cpu, output);
    }
    cpu_free(cpu);
    return STATUS_OK;
}

struct options {
    struct output output;
    char *changes;
};

static bool parse(int argc, char **argv, struct options *options, struct error *error)
{
    if (!cli_parse(&command_cpus, argc, argv, options, error))
        return false;
    if (options->changes && optind == argc)
        return cli_usage_error(&command_cpus, error, "--set needs a CPU to change");
    return argc - optind <= 1 ||
           cli_usage_error(&command_cpus, error, "cpus takes one CPU at most");
}

static int cpus(int argc, char **argv)
{
    struct options options = {.output = output_to(stdout)};
    struct error error;
    bool is_parsed = parse(argc, argv, &options, &error);
    g_autofree char *changes = options.changes;
    if (!is_parsed)
        return cli_fail(&error);
    return optind < argc ? show_cpu(argv[optind], changes, &options.output)
                         : list_cpus(&options.output);
}

#define OPTIONS struct options
static const struct command_option option_table[] = {
    SET_OPTION(SETS(option_change, changes)),
    GROUP(output_option_table, output),
    {0},
};

const struct command command_cpus = {
    .name = "cpus",
    .summary = "list the CPUs, or show one's parameters",
    .usage = "takt cpus [OPTION]... [CPU]",
    .description =
        "Lists the CPUs that --cpu accepts, each with the model whose instruction timings\n"
        "it uses, and its quality:\n"
        "\n"
        "  calibrated   measured on the processor\n"
        "  published    LLVM's model, corrected from published figures\n"
        "  custom       your own changes to one of those\n"
        "  llvm         LLVM's model of this core, with a relative's or default caches\n"
        "  borrowed     LLVM's model of another core\n"
        "\n"
        "Given a name or a description file, shows how far its estimates have been found\n"
        "off, and its parameters with their sources. With --format json, that is a\n"
        "description file to edit and pass to --cpu.\n",
    .options = option_table,
    .run = cpus,
};
