#include "trace/qemu/register_probe.h"

#include "profile/values.h"
#include "trace/qemu/qemu.h"
#include "trace/qemu/trial.h"

enum {
    TLB_BYTES = 10240, /* that QEMU 10 has before the registers, and 7.2 has not */
};

static struct result_place locate_whole_state(void *context, const uint8_t *instruction,
                                              unsigned size)
{
    (void)instruction, (void)size;
    return (struct result_place){.bytes = *(const uint16_t *)context, .register_count = 1};
}

static const uint8_t *find_mark(const GByteArray *state, unsigned number, size_t bytes)
{
    const uint64_t mark = RESULT_MARK + number;
    return memmem(state->data, state->len, &mark, bytes);
}

static bool find_bank(struct locator *locator, const GByteArray *state, unsigned bank)
{
    const uint8_t *first = find_mark(state, 2 * bank, sizeof(uint32_t));
    const uint8_t *second = find_mark(state, 2 * bank + 1, sizeof(uint32_t));
    if (!first || !second || second < first)
        return false;
    locator->banks[bank] =
        (struct register_bank){(uint32_t)(first - state->data), (uint32_t)(second - first)};
    return true;
}

static bool find_banks(struct locator *locator, const GPtrArray *states)
{
    for (unsigned i = states->len; i--;) {
        const GByteArray *state = states->pdata[i];
        if (!find_bank(locator, state, BANK_INTEGER) || !find_bank(locator, state, BANK_VECTOR))
            continue;
        find_bank(locator, state, BANK_SPECIAL);
        if (locator->arch->results->has_zero_register)
            locator->banks[BANK_INTEGER].first -= locator->banks[BANK_INTEGER].stride;
        locator->pairs_floats =
            locator->arch->results->may_pair_floats && !find_mark(state, 2, sizeof(uint64_t));
        return true;
    }
    return false;
}

/* Looks further only if it must, as that may be past the end of a smaller state. */
static bool probe(struct locator *locator, const struct tracer_options *tracing,
                  struct error *error)
{
    const struct arch_results *results = locator->arch->results;
    int release;
    for (unsigned further = 0; further <= TLB_BYTES; further += TLB_BYTES) {
        uint16_t bytes = (uint16_t)(results->state_bytes + further);
        g_autoptr(GPtrArray) states =
            trial_run(tracing, results->probe, (struct result_locator){locate_whole_state, &bytes},
                      &release, error);
        if (!states)
            return false;
        locator->stops_for_clock = release >= QEMU_RELEASE(8, 2);
        locator->uses_names = !find_banks(locator, states);
        if (!locator->uses_names || !states->len)
            break;
    }
    return true;
}

static bool are_as_known(const struct locator *locator, const GPtrArray *results)
{
    g_autoptr(GString) found = g_string_new(NULL), expected = g_string_new(NULL);
    for (unsigned i = 0; i < results->len; i++) {
        const GByteArray *result = results->pdata[i];
        value_append_hex(found, result->data, result->len);
        g_string_append_c(found, ' ');
    }
    for (const char *known = locator->arch->results->self_test_results; *known;) {
        size_t digits = strcspn(known, " ");
        if (!locator->uses_names || digits / 2 <= MAX_NAMED_BYTES)
            g_string_append_len(expected, known, (gssize)digits + 1);
        known += digits + 1;
    }
    return g_string_equal(found, expected);
}

bool register_probe_run(struct locator *locator, struct decode_cache *decoder,
                        const struct tracer_options *tracing, struct error *error)
{
    const struct arch *arch = tracing->program->arch;
    if (!arch->results)
        return error_set(error, "--values does not work for %s programs", arch->name);
    *locator = (struct locator){.decoder = decoder, .arch = arch};
    if (!probe(locator, tracing, error))
        return false;
    int release;
    g_autoptr(GPtrArray) results =
        trial_run(tracing, arch->results->self_test, locator_for_tracer(locator), &release, error);
    if (!results)
        return false;
    if (are_as_known(locator, results))
        return true;
    error_set(error, "--values cannot trust this QEMU: a test program's results %s",
              results->len ? "came out wrong" : "could not be read");
    return error_advise(error, "`takt setup --force %s` builds one that shows its registers",
                        arch->name);
}
