/* Checks the options for sampling, and records how far its estimate can be trusted. */
#include "run/session/analysis.h"

#include "sim/sampling/sampling_engine.h"

struct sampling_analysis {
    const struct engine *engine;
    struct sampling result;
};

static bool has_selection(const struct estimate_options *options)
{
    return !selection_is_all(&options->selection);
}

static bool times_everything(const struct estimate_options *options)
{
    return options->engine != ENGINE_FAST || options->keeps_values || options->timeline_count ||
           !(has_selection(options) || options->fast.samples);
}

static bool check_options(const struct estimate_options *options, struct error *error)
{
    if (!options->fast.samples && !options->fast.skips_outside)
        return true;
    const char *option = options->fast.samples ? "--sample" : "--no-warming";
    if (options->engine != ENGINE_FAST) {
        error_set_kind(error, ERROR_USAGE, "%s needs the fast engine", option);
        return error_advise(error, "leave out --engine");
    }
    if (options->keeps_values || options->timeline_count)
        return error_set_kind(error, ERROR_USAGE, "%s cannot go with %s, which times everything",
                              option, options->keeps_values ? "--values" : "--timeline");
    if (options->fast.skips_outside && !has_selection(options))
        return error_set_kind(error, ERROR_USAGE,
                              "--no-warming needs --function, a region or --only-main");
    return true;
}

static bool start(struct analysis_run *run, void **state, struct error *error)
{
    if (!check_options(run->options, error))
        return false;
    if (times_everything(run->options))
        return true;
    run->simulation->engine = sampling_engine_new(run->simulation->engine);
    struct sampling_analysis *analysis = *state = g_new0(struct sampling_analysis, 1);
    analysis->engine = run->simulation->engine;
    return true;
}

static void finish(void *state, const struct aggregation *aggregation, GPtrArray *warnings)
{
    struct sampling_analysis *analysis = state;
    analysis->result = sampling_engine_result(analysis->engine);
    if (analysis->result.is_cold)
        g_ptr_array_add(warnings, g_strdup("the selection starts cold: with --no-warming, other "
                                           "code leaves the caches and the predictor alone"));
    double unseen = 100 * (double)analysis->result.unseen_instructions /
                    (double)MAX(1, aggregation->totals.metrics[METRIC_INSTRUCTIONS]);
    if (unseen >= 2)
        g_ptr_array_add(warnings,
                        g_strdup_printf("%.0f%% of the instructions are in code that no "
                                        "window saw; their cost is a guess from other rare code",
                                        unseen));
}

static void write_table(void *state, const struct aggregation *aggregation, struct draft *draft)
{
    (void)aggregation;
    const struct sampling *result = &((const struct sampling_analysis *)state)->result;
    if (result->windows || result->is_cold)
        sampling_write(draft, result);
}

const struct analysis analysis_sampling = {
    .start = start, .finish = finish, .write = write_table, .free = g_free};
