#include "run/session/estimate.h"

#include "run/session/outputs.h"
#include "run/session/qemu_warnings.h"
#include "trace/file/writer.h"
#include "trace/qemu/sanitizers.h"
#include "trace/qemu/sysroot.h"

static bool choose_guest(struct job *job, struct error *error)
{
    if (!job->options->guest_cpu)
        return guest_share(&job->guest, job->cpus, error);
    job->guest.option = g_strdup(job->options->guest_cpu);
    return true;
}

static bool prepare(struct job *job, struct error *error)
{
    if (!job_check_engine(job, error) || !script_follow_command(&job->launch, job->command, error))
        return false;
    job->program = program_find(job->launch.path, error);
    return job->program && sanitizers_check(job->program, error) && job_load_cpus(job, error) &&
           choose_guest(job, error) &&
           sysroot_choose(job->program, job->options->sysroot, job->sysroot, error) &&
           job_select(job, error);
}

static bool follow_program(struct job *job, const struct analysis_run *run, struct error *error)
{
    const struct progress_view *view = job->options->progress;
    void *progress = view ? view->start(&run->simulation->instructions) : NULL;
    bool is_traced = tracer_run(&run->tracing, &run->sink, &job->traced, error);
    if (progress)
        view->stop(progress);
    job->source_warnings = qemu_warnings(&run->tracing, &job->traced);
    job->traced.damaged |= run->simulation->damaged;
    if (is_traced && !run->simulation->threads->len)
        return error_set(error, "%s was stopped before its first instruction", job->command[0]);
    return is_traced;
}

static bool finish_trace(const struct job *job, const struct analysis_run *run,
                         struct trace_writer *writer, struct error *error)
{
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    if (run->tracing.hermetic_leaks)
        analysis_hermetic_warn(warnings, *run->tracing.hermetic_leaks);
    for (unsigned i = 0; i < job->source_warnings->len; i++)
        trace_writer_warn(writer, job->source_warnings->pdata[i]);
    for (unsigned i = 0; i < warnings->len; i++)
        trace_writer_warn(writer, warnings->pdata[i]);
    return trace_writer_finish(writer, &job->traced, job->process_tree, error);
}

static bool follow_and_save_trace(struct job *job, struct analysis_run *run, struct error *error)
{
    struct trace_setting setting = {.arch = job->program->arch,
                                    .command = (char **)job->command,
                                    .guest_features = job->guest.features,
                                    .program = job->program->path,
                                    .sysroot = (char *)job_sysroot(job),
                                    .guest_cpu = job->guest.option};
    if (job->options->is_hermetic)
        setting.hermetic_variables = (char **)run->tracing.environment;
    struct trace_writer *writer = trace_writer_new(outputs_trace(job), &setting, &run->sink, error);
    bool is_saved =
        writer && follow_program(job, run, error) && finish_trace(job, run, writer, error);
    trace_writer_free(writer);
    return is_saved;
}

static bool trace(struct job *job, struct analysis_run *run, struct error *error)
{
    job->process_tree = process_tree_new(job->command);
    if (!job_start(job, run, error))
        return false;
    return job->options->saved_trace ? follow_and_save_trace(job, run, error)
                                     : follow_program(job, run, error);
}

bool estimate_check(const struct estimate_options *options, char *const *command,
                    const char *profile, struct error *error)
{
    struct job job = {.options = options, .command = command};
    bool is_sound = prepare(&job, error) && (!profile || outputs_check(&job, profile, error));
    job_clear(&job);
    return is_sound;
}

static const char *name_unshared(const struct job *job)
{
    /* A hermetic profile has its own warnings of these. */
    const char *cause =
        job->options->is_hermetic ? NULL : analysis_hermetic_unshared(job->traced.leaks);
    bool is_alone = job->process_tree->processes->len == 1 && !job->process_tree->added_threads;
    return cause || is_alone ? cause : "started threads or processes";
}

bool estimate_program(const struct estimate_options *options, char *const *command,
                      const char *profile, struct estimate_result *result, struct error *error)
{
    struct job job = {.options = options, .command = command};
    struct analysis_run run;
    bool is_done = prepare(&job, error) && outputs_check(&job, profile, error) &&
                   trace(&job, &run, error) && job_save(&job, profile, error);
    *result = (struct estimate_result){job.traced.exit_status, job.traced.interrupted,
                                       is_done ? name_unshared(&job) : NULL};
    job_clear(&job);
    return is_done;
}
