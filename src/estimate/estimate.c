#include "estimate/estimate.h"

#include "estimate/job.h"
#include "record/sysroot.h"
#include "replay/writer.h"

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
    return job->program && job_load_cpus(job, error) && choose_guest(job, error) &&
           sysroot_choose(job->program, job->options->sysroot, job->sysroot, error) &&
           job_select(job, error);
}

static bool check_spares_command(const struct job *job, const char *path, const char *what,
                                 const char *option, struct error *error)
{
    char *const *words = job->launch.arguments;
    for (char *const *word = words; *word && g_file_test(path, G_FILE_TEST_EXISTS); word++) {
        /* An argument is the program's input, or a file that it is about to write. */
        if (is_same_file(path, word == words ? job->program->path : *word)) {
            error_set(error, "the %s would replace %s, which the command names", what, *word);
            return error_advise(error, "choose another file with %s", option);
        }
    }
    return check_spares_manifests(job->options, path, error);
}

static bool check_saved_trace(const struct job *job, const char *profile, struct error *error)
{
    const char *path = job->options->saved_trace;
    if (!path)
        return true;
    if (job->options->keeps_values)
        return error_set_kind(error, ERROR_USAGE,
                              "a trace holds no values, so --save-trace cannot go with --values");
    if (is_same_file(path, profile))
        return error_set_kind(error, ERROR_USAGE, "the trace and the profile would both be %s",
                              path);
    return check_spares_command(job, path, "trace", "--save-trace", error);
}

static bool check_outputs(const struct job *job, const char *profile, struct error *error)
{
    return check_spares_command(job, profile, "profile", "-o", error) &&
           check_saved_trace(job, profile, error) && recording_can_save(profile, error);
}

static bool follow_program(struct job *job, const struct study_run *run, struct error *error)
{
    const struct progress_view *view = job->options->progress;
    void *progress = view ? view->start(&run->collector->instructions) : NULL;
    bool is_traced = tracer_run(&run->tracing, &run->sink, &job->traced, error);
    if (progress)
        view->stop(progress);
    job->traced.damaged |= run->collector->damaged;
    if (is_traced && !run->collector->threads->len)
        return error_set(error, "%s was stopped before its first instruction", job->command[0]);
    return is_traced;
}

static bool finish_trace(const struct job *job, const struct study_run *run,
                         struct trace_writer *writer, struct error *error)
{
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    if (run->tracing.hermetic_leaks)
        study_hermetic_warn(warnings, *run->tracing.hermetic_leaks);
    for (unsigned i = 0; i < warnings->len; i++)
        trace_writer_warn(writer, warnings->pdata[i]);
    return trace_writer_finish(writer, &job->traced, job->family, error);
}

static bool follow_and_save_trace(struct job *job, struct study_run *run, struct error *error)
{
    struct trace_setting setting = {.arch = job->program->arch,
                                    .command = (char **)job->command,
                                    .guest_features = job->guest.features,
                                    .program = job->program->path,
                                    .sysroot = (char *)job_sysroot(job),
                                    .guest_cpu = job->guest.option};
    if (job->options->is_hermetic)
        setting.hermetic_variables = (char **)run->tracing.environment;
    struct trace_writer *writer =
        trace_writer_new(job->options->saved_trace, &setting, &run->sink, error);
    bool is_saved =
        writer && follow_program(job, run, error) && finish_trace(job, run, writer, error);
    trace_writer_free(writer);
    return is_saved;
}

static bool trace(struct job *job, struct study_run *run, struct error *error)
{
    job->family = family_new(job->launch.arguments);
    if (!job_start(job, run, error))
        return false;
    return job->options->saved_trace ? follow_and_save_trace(job, run, error)
                                     : follow_program(job, run, error);
}

bool estimate_check(const struct estimate_options *options, char *const *command,
                    struct error *error)
{
    struct job job = {.options = options, .command = command};
    bool is_sound = prepare(&job, error);
    job_clear(&job);
    return is_sound;
}

bool estimate_program(const struct estimate_options *options, char *const *command,
                      const char *profile, struct estimate_result *result, struct error *error)
{
    struct job job = {.options = options, .command = command};
    struct study_run run;
    bool is_done = prepare(&job, error) && check_outputs(&job, profile, error) &&
                   trace(&job, &run, error) && job_save(&job, profile, error);
    *result = (struct estimate_result){job.traced.exit_status, job.traced.interrupted};
    job_clear(&job);
    return is_done;
}
