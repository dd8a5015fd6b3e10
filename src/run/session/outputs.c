#include "run/session/outputs.h"

#include "base/paths.h"
#include "profile/archive.h"
#include "trace/file/writer.h"

struct output_file outputs_trace(const struct job *job)
{
    return (struct output_file){job->options->saved_trace, &trace_kind,
                                job->options->forces_outputs};
}

static bool spares_program(const struct job *job, const struct output_file *output,
                           struct error *error)
{
    /* An argument is the program's input, or a file that it is about to write. */
    for (char *const *word = job->launch.arguments + 1; *word; word++) {
        if (path_is_in_argument(output->path, *word, ".")) {
            error_set(error, "writing '%s' would replace a file that the command names: %s",
                      output->path, *word);
            return error_advise(error, "choose another file for the output");
        }
    }
    g_autofree char *input = g_strdup_printf("/proc/self/fd/%d", job->options->input);
    const char *qemu = job->options->qemu;
    return output_file_spares(output, job->program->path, "the program", error) &&
           output_file_spares(output, input, "the program's stdin", error) &&
           (!qemu || output_file_spares(output, qemu, "QEMU", error));
}

static bool spares_settings(const struct job *job, const struct output_file *output,
                            struct error *error)
{
    const struct selection *selection = &job->options->selection;
    for (size_t i = 0; i < selection->region_count; i++) {
        const char *manifest = selection->regions[i].manifest;
        if (manifest && !output_file_spares(output, manifest, "the manifest of regions", error))
            return false;
    }
    for (unsigned i = 0; i < job->cpus->len; i++) {
        const struct cpu *cpu = job->cpus->pdata[i];
        for (char **file = cpu->files; *file; file++)
            if (!output_file_spares(output, *file, "a CPU description that is in use", error))
                return false;
    }
    return true;
}

static bool check(const struct job *job, struct output_file output, struct error *error)
{
    bool runs_program = job->launch.path != NULL;
    return (!runs_program || spares_program(job, &output, error)) &&
           spares_settings(job, &output, error) && output_file_check(&output, error);
}

bool outputs_check(const struct job *job, const char *profile, struct error *error)
{
    const char *trace = job->options->saved_trace;
    if (trace && job->options->keeps_values)
        return error_set_kind(error, ERROR_USAGE,
                              "a trace holds no values, so --save-trace cannot go with --values");
    if (trace && path_is_same_file(trace, profile))
        return error_set_kind(error, ERROR_USAGE, "the trace and the profile would both be %s",
                              trace);
    struct output_file output = {profile, &profile_kind, job->options->forces_outputs};
    return check(job, output, error) && (!trace || check(job, outputs_trace(job), error));
}
