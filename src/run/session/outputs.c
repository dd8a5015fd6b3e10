#include "run/session/outputs.h"

#include "base/paths.h"
#include "profile/archive.h"

struct output_file outputs_trace(const struct session *session)
{
    return (struct output_file){session->options->saved_trace, &trace_kind,
                                session->options->forces_outputs};
}

static bool spares_settings(const struct session *session, const struct output_file *output,
                            struct error *error)
{
    const struct selection *selection = &session->options->selection;
    for (size_t i = 0; i < selection->region_count; i++) {
        const char *manifest = selection->regions[i].manifest;
        if (manifest && !output_file_spares(output, manifest, "the manifest of regions", error))
            return false;
    }
    const GPtrArray *cpus = session->variants->cpus;
    for (unsigned i = 0; i < cpus->len; i++) {
        const struct cpu *cpu = cpus->pdata[i];
        for (char **file = cpu->files; *file; file++)
            if (!output_file_spares(output, *file, "a CPU description that is in use", error))
                return false;
    }
    return true;
}

static bool check(const struct session *session, struct output_file output, struct error *error)
{
    const struct trace_source *source = session->source;
    return (!source->check_output || source->check_output(source, &output, error)) &&
           spares_settings(session, &output, error) && output_file_check(&output, error);
}

bool outputs_check(const struct session *session, const char *profile, struct error *error)
{
    const char *trace = session->options->saved_trace;
    if (trace && path_is_same_file(trace, profile))
        return error_set_kind(error, ERROR_USAGE, "the trace and the profile would both be %s",
                              trace);
    struct output_file output = {profile, &profile_kind, session->options->forces_outputs};
    return check(session, output, error) &&
           (!trace || check(session, outputs_trace(session), error));
}
