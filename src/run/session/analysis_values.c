#include "run/session/analysis.h"

#include "profile/values.h"
#include "run/values/locator.h"
#include "run/values/recorder.h"

#include <inttypes.h>

struct values_analysis {
    struct locator locator;
    struct joiner *joiner;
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
    if (!options->keeps_values)
        return (!options->max_distinct && !options->max_sequence) ||
               error_set_kind(error, ERROR_USAGE,
                              "--max-distinct and --max-sequence need --values");
    struct decode_cache *decoder = run->simulation->code.decoder;
    struct locator locator;
    if (!check_cap("--max-distinct", options->max_distinct, VALUES_LARGEST_CAP, error) ||
        !check_cap("--max-sequence", options->max_sequence, VALUES_LARGEST_CAP, error) ||
        !locator_init(&locator, decoder, &run->tracing, error))
        return false;
    struct values_analysis *analysis = *state = g_new(struct values_analysis, 1);
    analysis->locator = locator;
    analysis->arch = run->cpu->arch;
    analysis->joiner = joiner_new(&analysis->locator, run->sink, &run->simulation->damaged);
    analysis->recorder =
        recorder_new(run->simulation, analysis->joiner,
                     options->max_distinct ? options->max_distinct : VALUES_DEFAULT_DISTINCT,
                     options->max_sequence ? options->max_sequence : VALUES_DEFAULT_SEQUENCE);
    run->sink = joiner_sink(analysis->joiner);
    run->tracing.results = locator_for_tracer(&analysis->locator);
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
    joiner_free(analysis->joiner);
    g_free(analysis);
}

const struct analysis analysis_values = {
    .start = start, .finish = finish, .write = write_tables, .free = free_analysis};
