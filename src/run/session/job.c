#include "run/session/job.h"

#include "run/regions/region_manifest.h"
#include "run/session/fan_out.h"
#include "run/session/functions.h"

const char *const engine_names[] = {"fast", "mca", "count", NULL};

#define ANALYSIS_ADDRESS(name) &analysis_##name,
const struct analysis *const analyses[ANALYSIS_COUNT] = {ANALYSES(ANALYSIS_ADDRESS)};

void job_clear(struct job *job)
{
    for (size_t cpu = 0; cpu < MAX_CPUS; cpu++) {
        /* The engine may still be writing into a study. */
        if (job->cpu_estimates[cpu].simulation)
            simulation_drop_engine(job->cpu_estimates[cpu].simulation);
        for (size_t i = 0; i < ANALYSIS_COUNT; i++)
            if (job->analyses[cpu][i])
                analyses[i]->free(job->analyses[cpu][i]);
        cpu_estimate_clear(&job->cpu_estimates[cpu]);
    }
    fan_out_free(job->fan_out);
    g_strfreev((char **)job->selection.functions);
    g_free((void *)job->selection.regions);
    g_strfreev(job->cpu_names);
    g_clear_pointer(&job->cpus, g_ptr_array_unref);
    guest_clear(&job->guest);
    g_clear_pointer(&job->program, program_free);
    launch_clear(&job->launch);
    g_clear_pointer(&job->source_warnings, g_ptr_array_unref);
    process_tree_free(job->process_tree);
}

bool job_check_engine(const struct job *job, struct error *error)
{
    const struct estimate_options *options = job->options;
    if (options->engine == ENGINE_FAST || (!options->changes && !options->timeline_count))
        return true;
    error_set_kind(error, ERROR_USAGE, "the %s engine %s", engine_names[options->engine],
                   options->changes ? "does not use a CPU's parameters" : "gives no timeline");
    return error_advise(error, "leave out --engine");
}

bool job_load_cpus(struct job *job, struct error *error)
{
    const struct arch *arch = job->program->arch;
    job->cpu_names =
        cpu_list_split(job->options->cpu ? job->options->cpu : arch->default_cpu, error);
    if (job->cpu_names)
        job->cpus = cpu_list_load(job->cpu_names, arch, job->options->changes, error);
    return job->cpus != NULL;
}

bool job_select(struct job *job, struct error *error)
{
    job->selection = job->options->selection;
    job->selection.regions = region_requests_place(&job->selection, job->program->path);
    job->selection.functions = (const char *const *)functions_resolve(
        job->selection.functions, job->program, job_sysroot(job), error);
    return job->selection.functions != NULL;
}

static bool start_cpu_estimates(struct job *job, struct error *error)
{
    job->fan_out = fan_out_new();
    for (unsigned i = 0; i < job->cpus->len; i++) {
        if (!cpu_estimate_start(&job->cpu_estimates[i], job->cpus->pdata[i], job->options,
                                &job->selection, job->program->path, job_sysroot(job), error))
            return false;
        fan_out_add(job->fan_out, simulation_sink(job->cpu_estimates[i].simulation));
    }
    return true;
}

static bool start_analyses(struct job *job, struct analysis_run *run, struct error *error)
{
    for (size_t i = 0; i < ANALYSIS_COUNT; i++) {
        /* Sampling decides what is timed, so every CPU's estimate depends on it. */
        unsigned cpus = analyses[i] == &analysis_sampling ? job->cpus->len : 1;
        for (unsigned cpu = 0; analyses[i]->start && cpu < cpus; cpu++) {
            struct analysis_run own = *run;
            own.cpu = job->cpu_estimates[cpu].cpu;
            own.simulation = job->cpu_estimates[cpu].simulation;
            if (!analyses[i]->start(cpu ? &own : run, &job->analyses[cpu][i], error))
                return false;
        }
    }
    return true;
}

/* A selection needs them to tell coroutines apart. */
static bool wants_accesses(const struct job *job)
{
    return job->options->engine == ENGINE_FAST || job->options->saved_trace ||
           job->selection.functions[0] || job->selection.region_count;
}

bool job_start(struct job *job, struct analysis_run *run, struct error *error)
{
    if (!start_cpu_estimates(job, error))
        return false;
    const struct estimate_options *options = job->options;
    struct simulation *simulation = job->cpu_estimates->simulation;
    *run = (struct analysis_run){
        .options = options,
        .cpu = job->cpu_estimates->cpu,
        .simulation = simulation,
        .tracing = {.program = job->program,
                    .arguments = job->launch.arguments,
                    .process_tree = job->process_tree,
                    .keeps_exec_arguments = options->keeps_exec_arguments,
                    .has_enough = &simulation->has_enough,
                    .qemu = options->qemu,
                    .sysroot = options->sysroot,
                    .guest_cpu = job->guest.option,
                    .wants_accesses = wants_accesses(job),
                    .input = options->input,
                    .output = options->output},
        .sink = fan_out_sink(job->fan_out),
    };
    return start_analyses(job, run, error);
}
