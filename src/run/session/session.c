#include "run/session/session.h"

#include "machine/cpu/names.h"
#include "run/regions/region_checks.h"
#include "run/regions/region_manifest.h"
#include "run/session/fan_out.h"
#include "run/session/functions.h"
#include "run/session/option_rules.h"
#include "run/session/outputs.h"

const char *const engine_names[] = {"fast", "mca", "count", NULL};

#define ANALYSIS_ADDRESS(name) &analysis_##name,
const struct analysis *const analyses[ANALYSIS_COUNT] = {ANALYSES(ANALYSIS_ADDRESS)};

static void clear_variant(struct variant *variant)
{
    /* An engine may still be writing into an analysis. */
    for (size_t cpu = 0; cpu < MAX_CPUS && variant->cpu_estimates[cpu].simulation; cpu++)
        simulation_drop_engine(variant->cpu_estimates[cpu].simulation);
    for (size_t i = 0; i < ANALYSIS_COUNT; i++)
        if (variant->analyses[i])
            analyses[i]->free(variant->analyses[i]);
    for (size_t cpu = 0; cpu < MAX_CPUS; cpu++)
        cpu_estimate_clear(&variant->cpu_estimates[cpu]);
    g_clear_pointer(&variant->cpus, g_ptr_array_unref);
    g_free(variant->changes);
}

void session_clear(struct session *session)
{
    for (size_t i = 0; i < session->variant_count; i++)
        clear_variant(&session->variants[i]);
    g_free(session->variants);
    fan_out_free(session->fan_out);
    g_strfreev((char **)session->selection.functions);
    g_free((void *)session->selection.regions);
    g_strfreev(session->cpu_names);
}

static bool load_cpus(struct session *session, struct error *error)
{
    const struct estimate_options *options = session->options;
    const struct arch *arch = session->source->setting.arch;
    session->cpu_names = cpu_list_split(options->cpu ? options->cpu : arch->default_cpu, error);
    if (!session->cpu_names)
        return false;
    session->variant_count = 1 + options->what_if_count;
    session->variants = g_new0(struct variant, session->variant_count);
    for (size_t i = 0; i < session->variant_count; i++) {
        struct variant *variant = &session->variants[i];
        const char *what_if = i ? options->what_ifs[i - 1] : NULL;
        variant->changes =
            options->changes ? g_strjoin(",", options->changes, what_if, NULL) : g_strdup(what_if);
        variant->cpus = cpu_list_load(session->cpu_names, arch, variant->changes, error);
        if (!variant->cpus)
            return false;
    }
    return true;
}

bool session_init(struct session *session, struct trace_source *source,
                  const struct estimate_options *options, struct error *error)
{
    *session = (struct session){.source = source, .options = options};
    if (!source || !option_rules_check(options, source, error) || !load_cpus(session, error))
        return false;
    const struct trace_setting *setting = &source->setting;
    struct selection *selection = &session->selection;
    *selection = options->selection;
    selection->regions = region_requests_place(selection, setting->program);
    selection->functions =
        (const char *const *)functions_resolve(selection->functions, setting, error);
    return selection->functions &&
           regions_check_places(selection, setting->program, setting->sysroot, error);
}

static bool includes_kernel(const struct session *session)
{
    return session->options->engine == ENGINE_FAST &&
           session->source->capabilities & SOURCE_SYSTEM_CALLS;
}

static bool start_simulations(struct session *session, struct variant *variant, struct error *error)
{
    for (unsigned i = 0; i < variant->cpus->len; i++) {
        if (!cpu_estimate_start(&variant->cpu_estimates[i], variant->cpus->pdata[i],
                                session->options, &session->selection, &session->source->setting,
                                error))
            return false;
        if (includes_kernel(session)) {
            simulation_include_kernel(variant->cpu_estimates[i].simulation,
                                      variant->cpus->pdata[i]);
            simulation_keep_schedule(variant->cpu_estimates[i].simulation);
        }
        fan_out_add(session->fan_out, simulation_sink(variant->cpu_estimates[i].simulation));
    }
    return true;
}

static bool start_analyses(const struct session *session, struct variant *variant,
                           struct error *error)
{
    struct analysis_run run = {
        .options = session->options,
        .cpu_estimates = variant->cpu_estimates,
        .cpu_count = variant->cpus->len,
        .simulation = variant->cpu_estimates->simulation,
        .values = variant == session->variants ? session->source->values : NULL,
    };
    for (size_t i = 0; i < ANALYSIS_COUNT; i++)
        if (!analyses[i]->start(&run, &variant->analyses[i], error))
            return false;
    return true;
}

static bool has_native_cpu(const struct session *session)
{
    char **name = session->cpu_names;
    while (*name && !names_is_native(*name))
        name++;
    return *name != NULL;
}

bool session_start(struct session *session, struct error *error)
{
    struct variant *first = session->variants, *end = first + session->variant_count;
    session->fan_out = fan_out_new();
    for (struct variant *variant = first; variant < end; variant++)
        if (!start_simulations(session, variant, error))
            return false;
    session->request = (struct trace_request){
        .sink = fan_out_sink(session->fan_out),
        .cpus = first->cpus,
        .are_cpus_named = session->options->cpu != NULL,
        .has_native_cpu = has_native_cpu(session),
        .decoder = first->cpu_estimates->decoder,
        /* A selection needs them to tell coroutines apart. */
        .wants_accesses = session->options->engine == ENGINE_FAST ||
                          session->options->saved_trace || session->selection.functions[0] ||
                          session->selection.region_count,
        .wants_system_calls = includes_kernel(session) || session->options->saved_trace ||
                              !selection_is_all(&session->selection),
        .has_enough = &session_first_simulation(session)->has_enough,
    };
    struct trace_source *source = session->source;
    if (source->prepare && !source->prepare(source, &session->request, error))
        return false;
    for (struct variant *variant = first; variant < end; variant++)
        if (!start_analyses(session, variant, error))
            return false;
    return true;
}

static bool check_something_ran(const struct session *session, struct error *error)
{
    const GPtrArray *threads = session_first_simulation(session)->threads;
    if (session->source->capabilities & SOURCE_LIVE)
        return threads->len || error_set(error, "%s was stopped before its first instruction",
                                         session->source->setting.command[0]);
    for (unsigned i = 0; i < threads->len; i++)
        if (((const struct simulated_thread *)threads->pdata[i])->last_block)
            return true;
    return error_set(error, "no instruction runs in the trace");
}

bool session_run(struct session *session, struct error *error)
{
    struct trace_source *source = session->source;
    struct trace_writer *writer = NULL;
    if (session->options->saved_trace) {
        writer = trace_writer_new(outputs_trace(session), source, &session->request, error);
        if (!writer)
            return false;
    }
    const struct simulation *simulation = session_first_simulation(session);
    const struct progress_view *view = session->options->progress;
    void *progress = view ? view->start(&simulation->instructions) : NULL;
    bool is_done = source->run(source, &session->request, error);
    if (progress)
        view->stop(progress);
    if (source->capabilities & SOURCE_LIVE)
        source->result.damaged |= simulation->damaged;
    is_done = is_done && check_something_ran(session, error) &&
              (!writer || trace_writer_finish(writer, source, error));
    trace_writer_free(writer);
    return is_done;
}
