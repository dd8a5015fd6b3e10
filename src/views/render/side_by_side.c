#include "views/render/side_by_side.h"

#include "views/render/costs.h"
#include "views/render/report.h"
#include "views/render/table.h"
#include "views/render/units.h"

enum {
    TOP_FUNCTIONS = 5,
};

json_t *json_cpus(const struct profile_run *run)
{
    static const char *const own[] = {"cpu",          "cpu_digest", "clock_ghz",
                                      "seconds",      "ipc",        "stalls",
                                      "stall_detail", "accuracy",   "lacking_features"};
    json_t *cpus = json_array();
    for (size_t i = 0; i < run->cpu_count; i++) {
        json_t *facts = json_run(run, &run->cpus[i]), *cpu = json_object();
        for (size_t key = 0; key < G_N_ELEMENTS(own); key++)
            json_object_set(cpu, own[key], json_object_get(facts, own[key]));
        json_object_set_new(cpu, "totals", json_metrics(&run->cpus[i].totals, run->modelled));
        json_array_append_new(cpus, cpu);
        json_decref(facts);
    }
    return cpus;
}

struct view {
    const struct profile_run *run;
    struct profile_rows **functions; /* for each CPU, all in the same order */
    size_t *ranked;
};

static void fill_cpu(void *context, size_t row, struct cell *cells)
{
    static const enum metric misses[] = {METRIC_MISPREDICTS, METRIC_L1D_MISSES, METRIC_LLC_MISSES};
    struct view *view = context;
    const struct profile_cpu *first = view->run->cpus, *cpu = &first[row];
    uint64_t time = cpu->totals.metrics[METRIC_TIME];
    *cells++ = cell_text(cpu->name);
    *cells++ = cell_time(time);
    *cells++ = cell_if(row, cell_number((double)time / (double)first->totals.metrics[METRIC_TIME]));
    *cells++ = cell_number(cpu->clock_ghz);
    *cells++ = cell_count(cpu->totals.metrics[METRIC_CYCLES]);
    *cells++ = cell_number(instructions_per_cycle(&cpu->totals));
    for (size_t i = 0; i < G_N_ELEMENTS(misses); i++)
        *cells++ = cell_if(metric_set_has(view->run->modelled, misses[i]),
                           cell_count(cpu->totals.metrics[misses[i]]));
}

static void print_totals(const struct output *output, struct view *view)
{
    static const struct column columns[] = {
        {.title = "CPU", .kind = COLUMN_NAME},
        {.title = "time", .kind = COLUMN_COUNT},
        {.title = "change", .kind = COLUMN_RATIO},
        {.title = "GHz", .kind = COLUMN_NUMBER},
        {.title = "cycles", .kind = COLUMN_COUNT},
        {.title = "IPC", .kind = COLUMN_NUMBER},
        {.title = "mispredicts", .kind = COLUMN_COUNT},
        {.title = "L1D misses", .kind = COLUMN_COUNT},
        {.title = "LLC misses", .kind = COLUMN_COUNT},
    };
    struct output whole = *output;
    whole.top = OUTPUT_ALL_ROWS;
    struct table table = {.columns = columns,
                          .column_count = G_N_ELEMENTS(columns),
                          .row_count = view->run->cpu_count,
                          .fill = fill_cpu,
                          .context = view,
                          .is_indented = true};
    table_print(&table, &whole, NULL);
}

static uint64_t time_of(const struct view *view, size_t cpu, size_t function)
{
    return view->functions[cpu]->rows[function].costs.metrics[METRIC_TIME];
}

/* By the CPU on which each costs most, so that one which is slow on only one still shows. */
static int costliest_first(const void *first, const void *second, void *context)
{
    const struct view *view = context;
    size_t a = *(const size_t *)first, b = *(const size_t *)second;
    uint64_t max_a = 0, max_b = 0;
    for (size_t cpu = 0; cpu < view->run->cpu_count; cpu++) {
        max_a = MAX(max_a, time_of(view, cpu, a));
        max_b = MAX(max_b, time_of(view, cpu, b));
    }
    return (max_a < max_b) - (max_a > max_b);
}

static void fill_function(void *context, size_t row, struct cell *cells)
{
    const struct view *view = context;
    for (size_t cpu = 0; cpu < view->run->cpu_count; cpu++)
        *cells++ = cell_time(time_of(view, cpu, view->ranked[row]));
    *cells = cell_text(view->functions[0]->rows[view->ranked[row]].name);
}

static void print_functions(const struct output *output, struct view *view)
{
    size_t cpus = view->run->cpu_count, count = view->functions[0]->count;
    if (!count)
        return;
    g_autoptr(GArray) ranked = g_array_new(false, false, sizeof(size_t));
    for (size_t i = 0; i < count; i++)
        g_array_append_val(ranked, i);
    g_array_sort_with_data(ranked, costliest_first, view);
    view->ranked = (size_t *)ranked->data;
    g_autofree struct column *columns = g_new(struct column, cpus + 1);
    for (size_t cpu = 0; cpu < cpus; cpu++)
        columns[cpu] = (struct column){.title = view->run->cpus[cpu].name, .kind = COLUMN_COUNT};
    columns[cpus] = (struct column){.title = "time in", .kind = COLUMN_NAME};
    struct table table = {.columns = columns,
                          .column_count = cpus + 1,
                          .row_count = MIN(count, output->top ? output->top : TOP_FUNCTIONS),
                          .fill = fill_function,
                          .context = view,
                          .is_indented = true};
    output_gap(output);
    table_print(&table, output, NULL);
}

bool render_side_by_side(const struct output *output, struct profile *profile, struct error *error)
{
    const struct profile_run *run = profile_run(profile);
    if (run->cpu_count == 1 || !output_is_text(output) ||
        !metric_set_has(run->modelled, METRIC_TIME))
        return true;
    g_autofree struct profile_rows **functions = g_new0(struct profile_rows *, run->cpu_count);
    size_t read = 0;
    while (read < run->cpu_count &&
           (functions[read] = profile_read_rows(profile, read, PROFILE_BY_FUNCTION, error)))
        read++;
    if (read == run->cpu_count) {
        struct view view = {.run = run, .functions = functions};
        output_gap(output);
        output_line(output, STYLE_STRONG,
                    "the same instructions on %zu CPUs (--cpu picks one):", run->cpu_count);
        output_gap(output);
        print_totals(output, &view);
        print_functions(output, &view);
        if (run->cpus[1].accuracy)
            output_gap(output);
        for (size_t cpu = 1; cpu < run->cpu_count; cpu++)
            render_accuracy(output, &run->cpus[cpu]);
    }
    for (size_t i = 0; i < read; i++)
        profile_rows_free(functions[i]);
    return read == run->cpu_count;
}
