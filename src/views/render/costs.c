#include "views/render/costs.h"

#include <string.h>

const struct profile_row blank_row = {
    .object = &(const struct profile_object){0},
    .function = &(const struct profile_function){0},
};

json_t *json_metrics(const struct costs *costs, metric_set modelled)
{
    json_t *metrics = json_object();
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        json_object_set_new(metrics, metric_name(metric),
                            json_count(costs->metrics[metric], metric_set_has(modelled, metric)));
    return metrics;
}

json_t *json_row_metrics(const struct costs *costs, metric_set modelled)
{
    json_t *metrics = json_metrics(costs, modelled);
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if (metric_set_has(TOTALS_ONLY_METRICS, metric))
            json_object_del(metrics, metric_name(metric));
    return metrics;
}

json_t *json_stalls(const struct costs *costs, metric_set modelled)
{
    json_t *stalls = json_object();
    for (enum stall stall = 0; stall < STALL_COUNT; stall++)
        json_object_set_new(
            stalls, stall_name(stall),
            json_count(costs->stalls[stall], cost_is_modelled(modelled, METRIC_COUNT + stall)));
    return stalls;
}

static json_t *json_stall_detail(const struct profile_cpu *cpu)
{
    json_t *stalls = json_object();
    for (size_t i = 0; i < cpu->detail_count; i++) {
        const struct stall_detail *detail = &cpu->details[i];
        const char *stall = stall_name(detail->stall);
        if (!json_object_get(stalls, stall))
            json_object_set_new(stalls, stall, json_object());
        json_object_set_new(json_object_get(stalls, stall), detail->name,
                            json_count(detail->cycles, true));
    }
    return stalls;
}

static void add_estimates(json_t *object, const struct profile_run *run,
                          const struct profile_cpu *cpu)
{
    bool has_cycles = metric_set_has(run->modelled, METRIC_CYCLES);
    double cycles = has_cycles ? (double)cpu->totals.metrics[METRIC_CYCLES] : NAN;
    double ipc = instructions_per_cycle(&cpu->totals);
    json_object_set_new(object, "clock_ghz", json_finite(cpu->clock_ghz));
    json_object_set_new(object, "seconds", json_finite(cycles / (cpu->clock_ghz * 1e9)));
    json_object_set_new(
        object, "waited",
        json_count(run->waited, metric_set_has(run->modelled, METRIC_KERNEL_CYCLES)));
    json_object_set_new(object, "ipc", json_finite(ipc));
    json_object_set_new(object, "mips", json_finite(ipc * cpu->clock_ghz * 1e3));
    json_object_set_new(object, "stalls", json_stalls(&cpu->totals, run->modelled));
    json_object_set_new(object, "stall_detail", has_cycles ? json_stall_detail(cpu) : json_null());
}

json_t *json_run(const struct profile_run *run, const struct profile_cpu *cpu)
{
    json_t *object = json_object();
    json_object_set_new(object, "command", json_texts(run->command));
    json_object_set_new(object, "arch", json_text(run->arch));
    json_object_set_new(object, "cpu", json_text(cpu->name));
    json_object_set_new(object, "cpu_digest", json_text(cpu->digest));
    json_object_set_new(object, "accuracy", json_text(cpu->accuracy));
    json_object_set_new(object, "guest_cpu", json_text(run->guest_cpu));
    json_object_set_new(object, "guest_features", json_texts(run->guest_features));
    json_object_set_new(object, "hidden_features", json_texts(run->hidden_features));
    g_auto(GStrv) lacking = g_strsplit(cpu->lacking_features ? cpu->lacking_features : "", " ", -1);
    json_object_set_new(object, "lacking_features", json_texts((const char *const *)lacking));
    json_object_set_new(object, "engine", json_text(run->engine));
    json_object_set_new(object, "model_version", json_integer(run->model_version));
    json_object_set_new(object, "tools",
                        json_pack("{so so so so}", "takt", json_text(run->takt_version), "tracer",
                                  json_text(run->tracer), "qemu", json_text(run->qemu_version),
                                  "llvm", json_text(run->llvm_version)));
    json_object_set_new(object, "selection",
                        json_pack("{so sb sb}", "functions", json_texts(run->selected_functions),
                                  "only_main", run->only_main, "doubted",
                                  run->is_selection_doubted));
    json_object_set_new(object, "doubted_regions", json_texts(run->doubted_regions));
    json_object_set_new(object, "cores", json_count(run->cores, run->cores != 0));
    json_object_set_new(object, "exit_status", json_integer(run->exit_status));
    json_object_set_new(object, "complete", json_boolean(run->complete));
    json_object_set_new(object, "deterministic", json_boolean(run->deterministic));
    json_object_set_new(object, "warnings", json_texts(run->warnings));
    add_estimates(object, run, cpu);
    return object;
}

json_t *json_sampling(const struct sampling *sampling, const struct profile_cpu *cpu)
{
    if (!sampling->windows)
        return json_null();
    uint64_t cycles = cpu->totals.metrics[METRIC_CYCLES];
    return json_pack("{sf so so so so so}", "confidence", 0.95, "cycles_low",
                     json_count(cycles - MIN(cycles, sampling->margin), true), "cycles_high",
                     json_count(cycles + sampling->margin, true), "windows",
                     json_count(sampling->windows, true), "timed_instructions",
                     json_count(sampling->timed_instructions, true), "unseen_instructions",
                     json_count(sampling->unseen_instructions, true));
}

size_t list_events(metric_set modelled, enum metric events[METRIC_COUNT])
{
    size_t count = 0;
    for (enum metric_origin origin = ORIGIN_ACCESS; origin >= ORIGIN_BRANCH; origin--)
        for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
            if (metric_origin(metric) == origin && metric_set_has(modelled, metric))
                events[count++] = metric;
    if (metric_set_has(modelled, METRIC_PAGE_FAULTS))
        events[count++] = METRIC_PAGE_FAULTS;
    return count;
}

struct cell cell_metric(enum metric metric, int64_t amount)
{
    return metric_is_time(metric) ? cell_time(amount) : cell_count(amount);
}

static void lay_out_set(struct layout *layout, const char *group, const struct costs *costs,
                        metric_set modelled, metric_set shown)
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        struct column column = {.key = metric_name(metric), .kind = COLUMN_COUNT, .group = group};
        if (metric_set_has(shown, metric))
            layout_put(
                layout, column,
                cell_if(metric_set_has(modelled, metric), cell_count(costs->metrics[metric])));
    }
}

void layout_metrics(struct layout *layout, const char *group, const struct costs *costs,
                    metric_set modelled)
{
    lay_out_set(layout, group, costs, modelled, ALL_METRICS & ~TOTALS_ONLY_METRICS);
}

void layout_totals(struct layout *layout, const char *group, const struct costs *costs,
                   metric_set modelled)
{
    lay_out_set(layout, group, costs, modelled, ALL_METRICS);
}

void layout_stalls(struct layout *layout, const struct costs *costs, metric_set modelled)
{
    for (enum stall stall = 0; stall < STALL_COUNT; stall++) {
        struct column column = {.key = stall_name(stall), .kind = COLUMN_COUNT, .group = "stalls"};
        layout_put(layout, column,
                   cell_if(cost_is_modelled(modelled, METRIC_COUNT + stall),
                           cell_count(costs->stalls[stall])));
    }
}

void layout_origin(struct layout *layout, const struct profile_row *row)
{
    layout_field(layout, "object", COLUMN_TEXT, cell_text(row->object ? row->object->name : NULL));
    layout_field(layout, "file", COLUMN_TEXT, cell_text(row->file));
    layout_field(layout, "line", COLUMN_COUNT, cell_if(row->line > 0, cell_count(row->line)));
}

const char *brief_origin(const struct profile_row *row, GString *scratch)
{
    if (!row->file)
        return row->object ? row->object->name : NULL;
    g_string_assign(scratch, path_last_part(row->file));
    if (row->line > 0)
        g_string_append_printf(scratch, ":%u", row->line);
    return scratch->str;
}

double instructions_per_cycle(const struct costs *costs)
{
    uint64_t cycles = costs->metrics[METRIC_CYCLES];
    return cycles ? (double)costs->metrics[METRIC_INSTRUCTIONS] / (double)cycles : NAN;
}

size_t rank_stalls(const uint64_t amounts[STALL_COUNT], enum stall ranked[STALL_COUNT])
{
    size_t count = 0;
    for (enum stall stall = 0; stall < STALL_COUNT; stall++) {
        if (amounts[stall] == 0)
            continue;
        size_t place = count++;
        for (; place > 0 && amounts[ranked[place - 1]] < amounts[stall]; place--)
            ranked[place] = ranked[place - 1];
        ranked[place] = stall;
    }
    return count;
}

uint64_t coherence_cycles(const struct profile_cpu *cpu)
{
    for (size_t i = 0; i < cpu->detail_count; i++)
        if (g_strcmp0(cpu->details[i].name, "coherence") == 0)
            return cpu->details[i].cycles;
    return 0;
}

const char *stall_phrase(enum stall stall)
{
    static const char *const phrases[STALL_COUNT] = {
        [STALL_RETIRING] = "spent retiring",
        [STALL_FRONTEND] = "lost to the frontend",
        [STALL_MISPREDICT] = "lost to mispredicts",
        [STALL_MEMORY] = "lost to memory",
        [STALL_DEPENDENCY] = "lost to dependency chains",
        [STALL_PORTS] = "lost to busy ports",
        [STALL_OTHER] = "lost to other causes",
        [STALL_KERNEL] = "spent in the kernel",
    };
    return phrases[stall];
}
