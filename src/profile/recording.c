#include "profile/recording.h"

#include "profile/archive.h"
#include "profile/code_writer.h"
#include "profile/processes.h"
#include "profile/times.h"

static void write_list(struct draft *draft, const char *name, const char *const *list)
{
    struct table_writer *table = draft_table(draft, TABLE_RUN_LISTS);
    for (size_t i = 0; list && list[i]; i++) {
        put_text(table, name);
        put_integer(table, i);
        put_text(table, list[i]);
    }
}

static void write_run(struct draft *draft, const struct recording *recording)
{
    struct table_writer *table = draft_table(draft, TABLE_RUN);
    put_text(table, recording->arch);
    put_text(table, recording->engine);
    put_integer(table, recording->model_version);
    put_text(table, TAKT_VERSION);
    put_text(table, recording->qemu_version);
    put_text(table, recording->llvm_version);
    put_text(table, recording->guest_cpu);
    put_integer(table, recording->only_main);
    put_integer(table, (uint64_t)recording->exit_status);
    put_integer(table, recording->complete);
    put_integer(table, recording->deterministic);

    write_list(draft, "command", recording->command);
    write_list(draft, "guest_features", recording->guest_features);
    write_list(draft, "hidden_features", recording->hidden_features);
    write_list(draft, "lacking_features", recording->lacking_features);
    write_list(draft, "selected_functions", recording->selected_functions);
    write_list(draft, "warnings", recording->warnings);
    write_list(draft, "tracers", recording->tracers);
    write_list(draft, "accuracy", recording->accuracy);
}

static void write_cpu(struct draft *draft, uint64_t id, const struct recorded_cpu *cpu,
                      const struct costs *totals, metric_set modelled)
{
    struct table_writer *table = draft_table(draft, TABLE_CPUS);
    put_integer(table, id);
    put_text(table, cpu->name);
    put_text(table, cpu->digest ? cpu->digest : "");
    put_real(table, cpu->clock_ghz);

    table = draft_table(draft, TABLE_TOTALS);
    put_integer(table, id);
    put_costs(table, totals, modelled, true);

    table = draft_table(draft, TABLE_STALL_DETAILS);
    for (size_t i = 0; i < cpu->detail_count; i++) {
        put_integer(table, id);
        put_text(table, stall_name(cpu->details[i].stall));
        put_text(table, cpu->details[i].name);
        put_integer(table, cpu->details[i].cycles);
    }
}

static void write_threads(struct draft *draft, const struct recording *recording)
{
    struct table_writer *threads = draft_table(draft, TABLE_THREADS);
    struct table_writer *costs = draft_table(draft, TABLE_THREAD_COSTS);
    for (size_t i = 0; i < recording->thread_count; i++) {
        put_integer(threads, i + 1);
        put_integer(threads, recording->threads[i].process);
        for (size_t cpu = 0; cpu < recording->cpu_count; cpu++) {
            put_integer(costs, i + 1);
            put_integer(costs, cpu + 1);
            put_costs(costs, &recording->threads[i].costs[cpu], recording->modelled, false);
        }
    }
}

bool recording_save(const struct recording *recording, const char *path, struct error *error)
{
    struct output_file output = {path, &profile_kind, recording->is_forced};
    for (size_t i = 0; i < recording->object_count; i++) {
        const char *object = recording->objects[i].path;
        if (object && !output_file_spares(&output, object, "code that the program ran", error))
            return false;
    }
    struct draft *draft = draft_new();
    g_autofree struct costs *totals = g_new0(struct costs, recording->cpu_count);
    cost_layout_write(draft);
    write_run(draft, recording);
    write_threads(draft, recording);
    processes_write(draft, recording);
    times_write(draft, recording);
    write_code(draft, recording, totals);
    for (size_t cpu = 0; cpu < recording->cpu_count; cpu++)
        write_cpu(draft, cpu + 1, &recording->cpus[cpu], &totals[cpu], recording->modelled);
    if (recording->write_more)
        recording->write_more(recording->context, draft);
    bool saved = draft_save(draft, &output, error);
    draft_free(draft);
    return saved;
}
