/* The end of a session, for each variant: its aggregations, its warnings and its profile. */
#include "machine/cpu/names.h"
#include "machine/llvm/version.h"
#include "profile/hermetic.h"
#include "profile/inline_writer.h"
#include "profile/kernel_table.h"
#include "profile/why_tables.h"
#include "run/session/caveats.h"
#include "run/session/concurrency.h"
#include "run/session/functions.h"
#include "run/session/illegal.h"
#include "run/session/session.h"
#include "sim/driver/contended_lines.h"

struct saving {
    const struct session *session;
    const struct variant *variant;
};

static void write_optional_tables(void *context, struct draft *draft)
{
    const struct saving *saving = context;
    const struct variant *variant = saving->variant;
    const struct trace_setting *setting = &saving->session->source->setting;
    if (setting->hermetic_variables && setting->hermetic_variables[0])
        hermetic_write(draft, setting->hermetic_variables);
    for (char **name = saving->session->cpu_names; *name; name++) {
        bool is_file = !names_arch(*name, setting->arch);
        g_autofree char *cpu = is_file ? g_canonicalize_filename(*name, NULL) : g_strdup(*name);
        if (is_file || variant->changes || variant->cpus->len > 1)
            cpu_choice_write(draft, cpu, variant->changes);
    }
    const struct aggregation *aggregation = &variant->cpu_estimates->aggregation;
    write_inlines_and_sources(draft, (const struct recorded_object *)aggregation->objects->data,
                              aggregation->objects->len);
    for (unsigned i = 0; i < variant->cpus->len; i++) {
        const struct cpu_estimate *estimate = &variant->cpu_estimates[i];
        kernel_table_write(draft, i, estimate->aggregation.kernel_rows);
        g_autoptr(GArray) contentions = contended_lines_find(
            estimate->simulation, &estimate->aggregation, estimate->cpu->parameters.line_bytes);
        contentions_write(draft, i, contentions);
    }
    concurrency_write_doubts(variant->cpu_estimates, draft);
    for (size_t i = 0; i < ANALYSIS_COUNT; i++)
        if (variant->analyses[i])
            analyses[i]->write(variant->analyses[i], aggregation, draft);
}

static struct recorded_process *list_processes(const struct process_tree *process_tree)
{
    struct recorded_process *processes =
        g_new(struct recorded_process, process_tree->processes->len);
    for (unsigned i = 0; i < process_tree->processes->len; i++) {
        const struct tree_process *member =
            &g_array_index(process_tree->processes, struct tree_process, i);
        processes[i] = (struct recorded_process){member->parent, member->command, member->ending};
    }
    return processes;
}

/* Makes the aggregations, and lists the warnings. Returns whether the run is complete. */
static bool finish(const struct session *session, struct variant *variant, GPtrArray *warnings)
{
    const struct trace_source *source = session->source;
    struct cpu_estimate *estimates = variant->cpu_estimates;
    bool is_complete = caveats_of_trace(warnings, &source->result, source->process_tree);
    for (unsigned i = 0; i < source->warnings->len; i++)
        g_ptr_array_add(warnings, g_strdup(source->warnings->pdata[i]));
    char *illegal = illegal_explain(estimates->simulation, source);
    if (illegal)
        g_ptr_array_add(warnings, illegal);
    caveats_of_selection(warnings, &estimates->simulation->code);
    cpu_estimates_finish(estimates, variant->cpus->len, session->options->engine, &source->limits,
                         warnings);
    for (size_t i = 0; i < ANALYSIS_COUNT; i++)
        if (variant->analyses[i] && analyses[i]->finish)
            analyses[i]->finish(variant->analyses[i], &estimates->aggregation, warnings);
    concurrency_warn(estimates, warnings);
    /* Symbols and the profile need the room. */
    for (unsigned i = 0; i < variant->cpus->len; i++)
        simulation_drop_engine(estimates[i].simulation);
    for (unsigned i = 0; i < variant->cpus->len; i++)
        concurrency_close_schedule(&estimates[i]);
    cpu_estimates_merge(estimates, variant->cpus->len);
    caveats_of_debug_info(warnings, &estimates->aggregation);
    g_ptr_array_add(warnings, NULL);
    return is_complete;
}

/* The scores are those of the whole model, so they say nothing of another engine. */
static char **describe_accuracy(const GPtrArray *cpus, metric_set modelled)
{
    if (!metric_set_has(modelled, METRIC_CYCLES) || !metric_set_has(modelled, METRIC_MISPREDICTS))
        return NULL;
    char **lines = g_new0(char *, cpus->len + 1);
    for (unsigned i = 0; i < cpus->len; i++)
        lines[i] = scores_describe(&((const struct cpu *)cpus->pdata[i])->scores, MODEL_VERSION);
    return lines;
}

static struct recorded_cpu record_cpu(const struct cpu_estimate *cpu_estimate, double clock_ghz)
{
    return (struct recorded_cpu){
        .name = cpu_estimate->cpu->name,
        .digest = cpu_estimate->cpu->digest,
        .clock_ghz = clock_ghz ? clock_ghz : cpu_estimate->cpu->parameters.clock_ghz,
        .details = (struct stall_detail *)cpu_estimate->aggregation.details->data,
        .detail_count = cpu_estimate->aggregation.details->len,
    };
}

static uint64_t sum_waits(const GArray *kernel_rows)
{
    uint64_t sum = 0;
    for (unsigned i = 0; i < kernel_rows->len; i++)
        if (!g_uint64_checked_add(&sum, sum,
                                  g_array_index(kernel_rows, struct kernel_row, i).waited))
            return UINT64_MAX;
    return sum;
}

bool session_save(const struct session *session, struct variant *variant, const char *path,
                  struct error *error)
{
    static const char *const unknown[] = {NULL};
    const struct trace_source *source = session->source;
    const struct trace_setting *setting = &source->setting;
    if (!functions_check_ran(variant->cpu_estimates->simulation, setting,
                             source->result.exit_status, error))
        return false;
    const struct estimate_options *options = session->options;
    metric_set modelled = simulation_metrics(variant->cpu_estimates->simulation);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    bool is_complete = finish(session, variant, warnings);

    const struct aggregation *aggregation = &variant->cpu_estimates->aggregation;
    struct recorded_cpu cpus[MAX_CPUS];
    const char *lacking[MAX_CPUS + 1] = {0};
    for (unsigned i = 0; i < variant->cpus->len; i++) {
        cpus[i] = record_cpu(&variant->cpu_estimates[i], options->clock_ghz);
        lacking[i] = variant->cpu_estimates[i].lacking_features;
    }
    g_autofree struct recorded_process *processes = list_processes(source->process_tree);
    bool is_one_thread =
        source->process_tree->processes->len == 1 && !source->process_tree->added_threads;
    bool has_elapsed = !is_one_thread && concurrency_knows_elapsed(variant->cpu_estimates);
    for (unsigned i = 0; has_elapsed && i < variant->cpus->len; i++)
        cpus[i].elapsed =
            concurrency_elapsed(&variant->cpu_estimates[i], setting->cores, cpus[i].clock_ghz);
    g_auto(GStrv) accuracy = describe_accuracy(variant->cpus, modelled);
    const char *const tracers[] = {TRACER_FILE, setting->tracer, NULL};
    struct recording recording = {
        .command = (const char *const *)setting->command,
        .arch = setting->arch->name,
        .accuracy = (const char *const *)accuracy,
        .engine = engine_names[options->engine],
        .model_version = MODEL_VERSION,
        .modelled = modelled,
        .tracers = source->capabilities & SOURCE_TRACED ? tracers + 1 : tracers,
        .qemu_version = source->result.qemu_version[0] ? source->result.qemu_version : NULL,
        .llvm_version = llvm_version(),
        .guest_cpu = setting->guest_cpu,
        .guest_features =
            setting->guest_features ? (const char *const *)setting->guest_features : unknown,
        .hidden_features = (const char *const *)setting->hidden_features,
        .lacking_features = lacking,
        .selected_functions = session->selection.functions,
        .only_main = options->selection.only_main,
        .exit_status = source->result.exit_status,
        .complete = is_complete,
        .deterministic =
            !source->result.varies && source->process_tree->processes->len == 1 &&
            (is_one_thread || (setting->hermetic_variables && setting->hermetic_variables[0])),
        .waited = sum_waits(aggregation->kernel_rows),
        .is_one_thread = is_one_thread,
        .has_elapsed = has_elapsed,
        .cores = setting->cores,
        .warnings = (const char *const *)warnings->pdata,
        .cpus = cpus,
        .cpu_count = variant->cpus->len,
        .objects = (struct recorded_object *)aggregation->objects->data,
        .object_count = aggregation->objects->len,
        .threads = (struct recorded_thread *)aggregation->threads->data,
        .thread_count = aggregation->threads->len,
        .processes = processes,
        .process_count = source->process_tree->processes->len,
        .write_more = write_optional_tables,
        .context = &(struct saving){session, variant},
        .is_forced = options->forces_outputs,
    };
    return recording_save(&recording, path, error);
}
