/* The end of a job: its ledgers, its warnings and its profile. */
#include "machine/cpu/names.h"
#include "machine/llvm/version.h"
#include "profile/hermetic.h"
#include "profile/why_tables.h"
#include "run/session/caveats.h"
#include "run/session/debug_faults.h"
#include "run/session/functions.h"
#include "run/session/illegal.h"
#include "run/session/job.h"

#include <signal.h>

static const metric_set counted_metrics = 1U << METRIC_INSTRUCTIONS | 1U << METRIC_BRANCHES |
                                          1U << METRIC_LOADS | 1U << METRIC_STORES |
                                          1U << METRIC_SYSCALLS;

static void write_cpu_choice(const struct job *job, const char *name, struct draft *draft)
{
    bool is_file = !names_arch(name, job->program->arch);
    g_autofree char *cpu = is_file ? g_canonicalize_filename(name, NULL) : g_strdup(name);
    if (is_file || job->options->changes || job->cpus->len > 1)
        cpu_choice_write(draft, cpu, job->options->changes);
}

static void write_analyses(void *context, struct draft *draft)
{
    const struct job *job = context;
    if (job->hermetic_variables)
        hermetic_write(draft, job->hermetic_variables);
    for (unsigned cpu = 0; cpu < job->cpus->len; cpu++) {
        write_cpu_choice(job, job->cpu_names[cpu], draft);
        for (size_t i = 0; i < ANALYSIS_COUNT; i++)
            if (job->analyses[cpu][i])
                analyses[i]->write(job->analyses[cpu][i], &job->cpu_estimates[cpu].aggregation,
                                   draft);
    }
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

/* Makes the ledgers, and lists the warnings. Returns whether the run is complete. */
static bool finish(struct job *job, GPtrArray *warnings)
{
    struct simulation *simulation = job->cpu_estimates->simulation;
    bool is_complete = caveats_of_trace(warnings, &job->traced, job->process_tree);
    if (job->source_warnings)
        g_ptr_array_extend_and_steal(warnings, g_steal_pointer(&job->source_warnings));
    struct illegal_run run = {job->program, job->options->qemu,
                              job->launch.path ? job->guest.option : NULL};
    char *illegal = illegal_explain(simulation, &run, job->traced.signal == SIGILL);
    if (illegal)
        g_ptr_array_add(warnings, illegal);
    caveats_of_selection(warnings, &simulation->code);
    cpu_estimates_finish(job->cpu_estimates, job->cpus->len, job->options->engine,
                         job->traced.qemu_version, warnings);
    g_autoptr(GPtrArray) repeated = g_ptr_array_new_with_free_func(g_free);
    for (unsigned cpu = 0; cpu < job->cpus->len; cpu++)
        for (size_t i = 0; i < ANALYSIS_COUNT; i++)
            if (job->analyses[cpu][i] && analyses[i]->finish)
                analyses[i]->finish(job->analyses[cpu][i], &job->cpu_estimates[cpu].aggregation,
                                    cpu ? repeated : warnings);
    for (unsigned i = 0; i < job->cpus->len; i++)
        simulation_drop_engine(
            job->cpu_estimates[i].simulation); /* symbols and the profile need the room */
    cpu_estimates_merge(job->cpu_estimates, job->cpus->len);
    debug_faults_warn(warnings, &job->cpu_estimates->aggregation);
    g_ptr_array_add(warnings, NULL);
    return is_complete;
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

bool job_save(struct job *job, const char *path, struct error *error)
{
    static const char *const unknown[] = {NULL};
    if (!functions_check_ran(job->cpu_estimates->simulation, job->program, job->traced.exit_status,
                             error))
        return false;
    const struct estimate_options *options = job->options;
    const struct engine *engine = job->cpu_estimates->simulation->engine;
    metric_set modelled = engine ? engine->modelled : counted_metrics;
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    bool is_complete = finish(job, warnings);

    const struct aggregation *aggregation = &job->cpu_estimates->aggregation;
    struct recorded_cpu cpus[MAX_CPUS];
    for (unsigned i = 0; i < job->cpus->len; i++)
        cpus[i] = record_cpu(&job->cpu_estimates[i], options->clock_ghz);
    g_autofree struct recorded_process *processes = list_processes(job->process_tree);
    struct recording recording = {
        .command = (const char *const *)job->command,
        .arch = job->program->arch->name,
        .engine = engine_names[options->engine],
        .model_version = MODEL_VERSION,
        .modelled = modelled,
        .qemu_version = job->traced.qemu_version[0] ? job->traced.qemu_version : NULL,
        .llvm_version = llvm_version(),
        .guest_cpu = job->guest.option,
        .guest_features = job->guest.features ? (const char *const *)job->guest.features : unknown,
        .selected_functions = job->selection.functions,
        .only_main = options->selection.only_main,
        .exit_status = job->traced.exit_status,
        .complete = is_complete,
        .deterministic = job->process_tree->processes->len == 1 &&
                         !job->process_tree->added_threads && !job->traced.varies,
        .warnings = (const char *const *)warnings->pdata,
        .cpus = cpus,
        .cpu_count = job->cpus->len,
        .objects = (struct recorded_object *)aggregation->objects->data,
        .object_count = aggregation->objects->len,
        .threads = (struct recorded_thread *)aggregation->threads->data,
        .thread_count = aggregation->threads->len,
        .processes = processes,
        .process_count = job->process_tree->processes->len,
        .write_more = write_analyses,
        .context = job,
        .is_forced = options->forces_outputs,
    };
    return recording_save(&recording, path, error);
}
