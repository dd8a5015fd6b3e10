#include "run/session/replay.h"

#include "base/paths.h"
#include "run/session/outputs.h"
#include "trace/file/reader.h"

struct fed_estimate {
    struct job job;
    struct analysis_run run;
    struct feed *feed;
    struct feed_thread *thread; /* the one that a caller feeds, until it is saved */
    bool has_instruction;
};

static bool check_options(const struct estimate_options *options, struct error *error)
{
    const char *option = options->keeps_values  ? "--values"
                         : options->is_hermetic ? "--hermetic"
                         : options->saved_trace ? "--save-trace"
                         : options->guest_cpu   ? "--guest-cpu"
                         : options->qemu        ? "--qemu"
                                                : NULL;
    return !option || error_set_kind(error, ERROR_USAGE,
                                     "%s needs a program to run, and --trace runs none", option);
}

static bool check_selection(const struct selection *selection, const struct trace_setting *setting,
                            struct error *error)
{
    if (setting->program || selection_is_all(selection))
        return true;
    error_set(error, "the trace names no program, so none of its code can be selected");
    return error_advise(error, "give it the property `program`, or leave out the selection and "
                               "use `takt report --by instruction`");
}

/* The setting must outlive the estimate, which is to be freed even if this fails. */
static bool start(struct fed_estimate *estimate, const struct trace_setting *setting,
                  struct error *error)
{
    static char *const unnamed[] = {"[trace]", NULL};
    struct job *job = &estimate->job;
    job->command = setting->command && setting->command[0] ? setting->command : unnamed;
    job->launch.arguments = g_strdupv((char **)job->command);
    job->process_tree = process_tree_new(job->command);
    /* It may have had libraries, so a selected function need not be its own. */
    struct program program = {.path = g_strdup(setting->program ? setting->program : unnamed[0]),
                              .arch = setting->arch,
                              .interpreter = g_strdup("")};
    job->program = g_memdup2(&program, sizeof program);
    job->guest = (struct guest){g_strdup(setting->guest_cpu), g_strdupv(setting->guest_features)};
    if (setting->hermetic_variables && setting->hermetic_variables[0])
        job->hermetic_variables = setting->hermetic_variables;
    const char *sysroot = job->options->sysroot ? job->options->sysroot : setting->sysroot;
    g_strlcpy(job->sysroot, sysroot ? sysroot : "", sizeof job->sysroot);
    if (!check_selection(&job->options->selection, setting, error) ||
        !job_check_engine(job, error) || !job_load_cpus(job, error) || !job_select(job, error) ||
        !job_start(job, &estimate->run, error))
        return false;
    estimate->feed = feed_new(estimate->run.sink, job->cpu_estimates->decoder);
    return true;
}

static bool replay_file(struct fed_estimate *estimate, struct trace_reader *reader,
                        struct error *error)
{
    struct job *job = &estimate->job;
    const struct simulation *simulation = job->cpu_estimates->simulation;
    job->source_warnings = g_ptr_array_new_with_free_func(g_free);
    struct replay replay = {estimate->feed, job->process_tree, &job->traced, job->source_warnings,
                            &simulation->has_enough};
    const struct progress_view *view = job->options->progress;
    void *progress = view ? view->start(&simulation->instructions) : NULL;
    bool is_read = trace_reader_replay(reader, &replay, error);
    if (progress)
        view->stop(progress);
    if (!is_read)
        return false;
    for (unsigned i = 0; i < simulation->threads->len; i++)
        if (((const struct simulated_thread *)simulation->threads->pdata[i])->last_block)
            return true;
    return error_set(error, "no instruction runs in the trace");
}

bool estimate_trace(const struct estimate_options *options, const char *trace, const char *profile,
                    struct estimate_result *result, struct error *error)
{
    if (path_is_same_file(profile, g_str_equal(trace, "-") ? "/dev/stdin" : trace)) {
        error_set(error, "the profile would replace the trace %s", profile);
        return error_advise(error, "choose another file with -o");
    }
    if (!check_options(options, error))
        return false;
    struct trace_reader *reader = trace_reader_open(trace, error);
    struct fed_estimate *estimate = g_new0(struct fed_estimate, 1);
    estimate->job.options = options;
    bool is_done = reader && start(estimate, trace_reader_setting(reader), error) &&
                   outputs_check(&estimate->job, profile, error) &&
                   replay_file(estimate, reader, error) && job_save(&estimate->job, profile, error);
    *result = (struct estimate_result){.exit_status = estimate->job.traced.exit_status};
    fed_estimate_free(estimate);
    trace_reader_close(reader);
    return is_done;
}

struct fed_estimate *fed_estimate_new(const struct estimate_options *options,
                                      const struct arch *arch, struct error *error)
{
    struct fed_estimate *estimate = g_new0(struct fed_estimate, 1);
    estimate->job.options = options;
    if (!start(estimate, &(struct trace_setting){.arch = arch}, error)) {
        fed_estimate_free(estimate);
        return NULL;
    }
    estimate->thread = feed_start_thread(estimate->feed, (struct trace_origin){0});
    return estimate;
}

void fed_estimate_free(struct fed_estimate *estimate)
{
    if (!estimate)
        return;
    g_clear_pointer(&estimate->thread, feed_end_thread);
    feed_free(estimate->feed);
    job_clear(&estimate->job);
    g_free(estimate);
}

static bool check_open(const struct fed_estimate *estimate, struct error *error)
{
    return estimate->thread || error_set_kind(error, ERROR_USAGE, "the estimate is finished");
}

bool fed_estimate_add(struct fed_estimate *estimate, const struct fed_instruction *instruction,
                      struct error *error)
{
    if (!check_open(estimate, error) || !feed_instruction(estimate->thread, instruction, error))
        return false;
    estimate->has_instruction = true;
    return true;
}

bool fed_estimate_cycles(struct fed_estimate *estimate, uint64_t *cycles, struct error *error)
{
    if (!check_open(estimate, error))
        return false;
    *cycles = simulation_cycles_so_far(estimate->job.cpu_estimates->simulation,
                                       feed_flush(estimate->thread));
    return true;
}

bool fed_estimate_save(struct fed_estimate *estimate, const char *profile, struct error *error)
{
    if (!estimate->has_instruction)
        return error_set_kind(error, ERROR_USAGE, "no instruction was fed");
    if (!check_open(estimate, error) || !outputs_check(&estimate->job, profile, error))
        return false;
    g_clear_pointer(&estimate->thread, feed_end_thread);
    return job_save(&estimate->job, profile, error);
}
