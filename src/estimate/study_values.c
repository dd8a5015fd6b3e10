#include "estimate/study.h"

#include "profile/values.h"
#include "values/locator.h"
#include "values/recorder.h"

#include <inttypes.h>

struct values_study {
    struct locator locator;
    struct joiner *joiner;
    struct recorder *recorder;
    const struct arch *arch;
};

static bool check_cap(const char *option, uint64_t cap, uint64_t most, struct error *error)
{
    return cap <= most ||
           error_set_kind(error, ERROR_USAGE, "%s can be at most %" PRIu64, option, most);
}

static bool start(struct study_run *run, void **state, struct error *error)
{
    const struct estimate_options *options = run->options;
    if (!options->keeps_values)
        return (!options->most_distinct && !options->most_sequence) ||
               error_set_kind(error, ERROR_USAGE,
                              "--max-distinct and --max-sequence need --values");
    struct decode_cache *decoder = run->collector->code.decoder;
    struct locator locator;
    if (!check_cap("--max-distinct", options->most_distinct, VALUES_LARGEST_CAP, error) ||
        !check_cap("--max-sequence", options->most_sequence, VALUES_LARGEST_CAP, error) ||
        !locator_init(&locator, decoder, &run->tracing, error))
        return false;
    struct values_study *study = *state = g_new(struct values_study, 1);
    study->locator = locator;
    study->arch = run->cpu->arch;
    study->joiner = joiner_new(&study->locator, run->sink, &run->collector->damaged);
    study->recorder =
        recorder_new(run->collector, study->joiner,
                     options->most_distinct ? options->most_distinct : VALUES_DEFAULT_DISTINCT,
                     options->most_sequence ? options->most_sequence : VALUES_DEFAULT_SEQUENCE);
    run->sink = joiner_sink(study->joiner);
    run->tracing.results = locator_for_tracer(&study->locator);
    return true;
}

static void finish(void *state, const struct ledger *ledger, GPtrArray *warnings)
{
    (void)ledger;
    const struct values_study *study = state;
    recorder_warn(study->recorder, study->arch, warnings);
}

static void write_tables(void *state, const struct ledger *ledger, struct draft *draft)
{
    recorder_write(((const struct values_study *)state)->recorder, ledger, draft);
}

static void free_study(void *state)
{
    struct values_study *study = state;
    recorder_free(study->recorder);
    joiner_free(study->joiner);
    g_free(study);
}

const struct study study_values = {
    .start = start, .finish = finish, .write = write_tables, .free = free_study};
