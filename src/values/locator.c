#include "values/locator.h"

#include "profile/values.h"
#include "values/trial.h"

#include <string.h>

enum {
    PROBED_BYTES = 6144 /* holds the first registers of each kind */
};

static uint32_t offset_of(const struct locator *locator, unsigned number)
{
    if (register_is_vector(number))
        return locator->vectors.first + (number - REGISTER_VECTOR) * locator->vectors.stride;
    return locator->integers.first + (number - REGISTER_INTEGER) * locator->integers.stride;
}

static struct result_place locate(void *context, const uint8_t *instruction, unsigned size)
{
    const struct locator *locator = context;
    struct result result = decode_cache_result(locator->decoder, instruction, size);
    struct result_place place = {0};
    if (result.home == RESULT_IN_MEMORY)
        place.bytes = result.bytes;
    if (result.home != RESULT_IN_REGISTERS)
        return place;
    place.register_count = result.registers[1] ? 2 : 1;
    place.bytes = result.bytes / place.register_count;
    for (unsigned i = 0; i < place.register_count; i++)
        place.registers[i] = offset_of(locator, result.registers[i]) + result.offset;
    return place;
}

struct result_locator locator_for_tracer(struct locator *locator)
{
    return (struct result_locator){locate, locator};
}

static struct result_place locate_whole_state(void *context, const uint8_t *instruction,
                                              unsigned size)
{
    (void)context, (void)instruction, (void)size;
    return (struct result_place){.bytes = PROBED_BYTES, .register_count = 1};
}

static bool find_bank(const GByteArray *state, uint64_t mark, struct register_bank *bank)
{
    const uint64_t marks[] = {mark, mark + 1};
    const uint8_t *first = memmem(state->data, state->len, &marks[0], sizeof mark);
    const uint8_t *second = memmem(state->data, state->len, &marks[1], sizeof mark);
    if (!first || !second || second < first)
        return false;
    *bank = (struct register_bank){(uint32_t)(first - state->data), (uint32_t)(second - first)};
    return true;
}

static bool find_banks(struct locator *locator, const GPtrArray *states)
{
    for (unsigned i = 0; i < states->len; i++)
        if (find_bank(states->pdata[i], RESULT_MARK, &locator->integers) &&
            find_bank(states->pdata[i], RESULT_MARK + 2, &locator->vectors))
            return true;
    return false;
}

static bool are_as_known(const GPtrArray *results, const char *known)
{
    g_autoptr(GString) found = g_string_new(NULL);
    for (unsigned i = 0; i < results->len; i++) {
        const GByteArray *result = results->pdata[i];
        value_append_hex(found, result->data, result->len);
        g_string_append_c(found, ' ');
    }
    return strcmp(found->str, known) == 0;
}

static bool refuse(const char *reason, struct error *error)
{
    error_set(error, "--values cannot trust this QEMU: %s", reason);
    return error_advise(error, "give --qemu another, such as Debian 12's");
}

bool locator_init(struct locator *locator, struct decode_cache *decoder,
                  const struct tracer_options *tracing, struct error *error)
{
    const struct arch *arch = tracing->program->arch;
    if (!arch->results)
        return error_set(error, "--values does not work for %s programs", arch->name);
    *locator = (struct locator){.decoder = decoder};
    g_autoptr(GPtrArray) states = trial_run(
        tracing, arch->results->probe, (struct result_locator){locate_whole_state, NULL}, error);
    if (!states)
        return false;
    if (!find_banks(locator, states))
        return refuse("it does not show the program's registers", error);
    g_autoptr(GPtrArray) results =
        trial_run(tracing, arch->results->self_test, locator_for_tracer(locator), error);
    return results && (are_as_known(results, arch->results->self_test_results) ||
                       refuse("a test program's results came out wrong", error));
}
