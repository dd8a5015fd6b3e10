#include "run/session/estimate.h"

#include "run/session/outputs.h"

bool estimate_check(struct trace_source *source, const struct estimate_options *options,
                    const char *profile, struct error *error)
{
    struct session session;
    bool is_sound = session_init(&session, source, options, error) &&
                    (!profile || outputs_check(&session, profile, error));
    session_clear(&session);
    trace_source_close(source);
    return is_sound;
}

bool estimate_source(struct trace_source *source, const struct estimate_options *options,
                     const char *const *profiles, struct estimate_result *result,
                     struct error *error)
{
    struct session session;
    bool is_done = session_init(&session, source, options, error);
    for (size_t i = 0; is_done && i < session.variant_count; i++)
        is_done = outputs_check(&session, profiles[i], error);
    is_done = is_done && session_start(&session, error) && session_run(&session, error);
    for (size_t i = 0; is_done && i < session.variant_count; i++)
        is_done = session_save(&session, &session.variants[i], profiles[i], error);
    if (source)
        *result = (struct estimate_result){source->result.exit_status, source->result.interrupted,
                                           source->unshared};
    session_clear(&session);
    trace_source_close(source);
    return is_done;
}
