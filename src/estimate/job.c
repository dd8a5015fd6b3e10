#include "estimate/job.h"

#include "estimate/fan_out.h"
#include "estimate/functions.h"
#include "estimate/region_manifest.h"

const char *const engine_names[] = {"fast", "mca", "count", NULL};

#define STUDY_ADDRESS(name) &study_##name,
const struct study *const studies[STUDY_COUNT] = {STUDIES(STUDY_ADDRESS)};

void job_clear(struct job *job)
{
    for (size_t cpu = 0; cpu < MOST_CPUS; cpu++) {
        /* The engine may still be writing into a study. */
        if (job->lanes[cpu].collector)
            collector_drop_engine(job->lanes[cpu].collector);
        for (size_t i = 0; i < STUDY_COUNT; i++)
            if (job->studies[cpu][i])
                studies[i]->free(job->studies[cpu][i]);
        lane_clear(&job->lanes[cpu]);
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
    family_free(job->family);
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

static bool start_lanes(struct job *job, struct error *error)
{
    job->fan_out = fan_out_new();
    for (unsigned i = 0; i < job->cpus->len; i++) {
        if (!lane_start(&job->lanes[i], job->cpus->pdata[i], job->options, &job->selection,
                        job->program->path, job_sysroot(job), error))
            return false;
        fan_out_add(job->fan_out, collector_sink(job->lanes[i].collector));
    }
    return true;
}

static bool start_studies(struct job *job, struct study_run *run, struct error *error)
{
    for (size_t i = 0; i < STUDY_COUNT; i++) {
        /* Sampling decides what is timed, so every CPU's estimate depends on it. */
        unsigned cpus = studies[i] == &study_sampling ? job->cpus->len : 1;
        for (unsigned cpu = 0; studies[i]->start && cpu < cpus; cpu++) {
            struct study_run own = *run;
            own.cpu = job->lanes[cpu].cpu;
            own.collector = job->lanes[cpu].collector;
            if (!studies[i]->start(cpu ? &own : run, &job->studies[cpu][i], error))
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

bool job_start(struct job *job, struct study_run *run, struct error *error)
{
    if (!start_lanes(job, error))
        return false;
    const struct estimate_options *options = job->options;
    struct collector *collector = job->lanes->collector;
    *run = (struct study_run){
        .options = options,
        .cpu = job->lanes->cpu,
        .collector = collector,
        .tracing = {.program = job->program,
                    .arguments = job->launch.arguments,
                    .family = job->family,
                    .keeps_exec_arguments = options->keeps_exec_arguments,
                    .has_enough = &collector->has_enough,
                    .qemu = options->qemu,
                    .sysroot = options->sysroot,
                    .guest_cpu = job->guest.option,
                    .wants_accesses = wants_accesses(job),
                    .input = options->input,
                    .output = options->output},
        .sink = fan_out_sink(job->fan_out),
    };
    return start_studies(job, run, error);
}
