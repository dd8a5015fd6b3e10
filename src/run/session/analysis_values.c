#include "run/session/analysis.h"

#include "profile/values.h"
#include "run/values/recorder.h"

#include <inttypes.h>

struct values_analysis {
    struct recorder *recorder;
    const struct arch *arch;
};

static bool check_cap(const char *option, uint64_t cap, uint64_t max, struct error *error)
{
    return cap <= max ||
           error_set_kind(error, ERROR_USAGE, "%s can be at most %" PRIu64, option, max);
}

static bool start(struct analysis_run *run, void **state, struct error *error)
{
    const struct estimate_options *options = run->options;
    if (!run->values)
        return true;
    if (!check_cap("--max-distinct", options->max_distinct, VALUES_MAX_CAP, error) ||
        !check_cap("--max-sequence", options->max_sequence, VALUES_MAX_CAP, error))
        return false;
    struct values_analysis *analysis = *state = g_new(struct values_analysis, 1);
    analysis->arch = run->cpu_estimates->cpu->arch;
    analysis->recorder =
        recorder_new(run->simulation, run->values,
                     options->max_distinct ? options->max_distinct : VALUES_DEFAULT_DISTINCT,
                     options->max_sequence ? options->max_sequence : VALUES_DEFAULT_SEQUENCE);
    return true;
}

static void finish(void *state, const struct aggregation *aggregation, GPtrArray *warnings)
{
    (void)aggregation;
    const struct values_analysis *analysis = state;
    recorder_warn(analysis->recorder, analysis->arch, warnings);
}

static void write_tables(void *state, const struct aggregation *aggregation, struct draft *draft)
{
    recorder_write(((const struct values_analysis *)state)->recorder, aggregation, draft);
}

static void free_analysis(void *state)
{
    struct values_analysis *analysis = state;
    recorder_free(analysis->recorder);
    g_free(analysis);
}

const struct analysis analysis_values = {
    .start = start, .finish = finish, .write = write_tables, .free = free_analysis};
