/* Records how far a sampled estimate can be trusted. */
#include "base/texts.h"
#include "run/session/analysis.h"

#include "machine/cpu/list.h"
#include "sim/sampling/sampling_engine.h"

struct sampling_analysis {
    const struct cpu_estimate *cpu_estimates;
    size_t cpu_count;
    struct sampling results[MAX_CPUS];
};

static bool start(struct analysis_run *run, void **state, struct error *error G_GNUC_UNUSED)
{
    if (!run->cpu_estimates->is_sampled)
        return true;
    struct sampling_analysis *analysis = *state = g_new0(struct sampling_analysis, 1);
    analysis->cpu_estimates = run->cpu_estimates;
    analysis->cpu_count = run->cpu_count;
    return true;
}

static void finish(void *state, const struct aggregation *aggregation, GPtrArray *warnings)
{
    struct sampling_analysis *analysis = state;
    for (size_t i = 0; i < analysis->cpu_count; i++)
        analysis->results[i] =
            sampling_engine_result(analysis->cpu_estimates[i].simulation->engine);
    if (analysis->results->is_cold)
        g_ptr_array_add(warnings, g_strdup("the selection starts cold: with --no-warming, other "
                                           "code leaves the caches and the predictor alone"));
    double unseen = 100 * (double)analysis->results->unseen_instructions /
                    (double)MAX(1, aggregation->totals.metrics[METRIC_INSTRUCTIONS]);
    if (unseen >= 2)
        texts_add(warnings,
                  "%.0f%% of the instructions are in code that no window saw; their cost is a "
                  "guess from other rare code",
                  unseen);
}

static void write_table(void *state, const struct aggregation *aggregation, struct draft *draft)
{
    (void)aggregation;
    const struct sampling_analysis *analysis = state;
    for (size_t i = 0; i < analysis->cpu_count; i++)
        if (analysis->results[i].windows || analysis->results[i].is_cold)
            sampling_write(draft, &analysis->results[i]);
}

const struct analysis analysis_sampling = {
    .start = start, .finish = finish, .write = write_table, .free = g_free};
