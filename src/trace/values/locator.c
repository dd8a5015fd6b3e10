#include "trace/values/locator.h"

#include <glib.h>
#include <stdio.h>

enum {
    BANK_SIZE = REGISTER_VECTOR - REGISTER_INTEGER,
};

struct result locator_describe(const struct locator *locator, const uint8_t *instruction,
                               unsigned size)
{
    struct result result = decode_cache_result(locator->decoder, instruction, size);
    if (result.home != RESULT_IN_REGISTERS)
        return result;
    if (locator->uses_names && result.bytes > MAX_NAMED_BYTES)
        return (struct result){.home = RESULT_UNREADABLE};
    if (locator->pairs_floats && register_is_vector(result.registers[0]) && result.bytes == 8)
        result.registers[1] = result.registers[0] + 1;
    return result;
}

static struct place_register place_register(const struct locator *locator, unsigned number,
                                            unsigned offset)
{
    struct place_register place = {.offset = offset};
    unsigned index = (number - REGISTER_INTEGER) % BANK_SIZE;
    if (!locator->uses_names) {
        const struct register_bank *bank = &locator->banks[(number - REGISTER_INTEGER) / BANK_SIZE];
        place.offset += bank->first + index * bank->stride;
        return place;
    }
    const struct arch_results *results = locator->arch->results;
    const struct qemu_names *names =
        register_is_vector(number) ? &results->vectors : &results->integers;
    for (unsigned i = 0; i < G_N_ELEMENTS(place.names); i++)
        if (names->listed[index])
            g_strlcpy(place.names[i], names->listed[index], PLACE_NAME_BYTES);
        else if (names->prefixes[i])
            snprintf(place.names[i], PLACE_NAME_BYTES, "%s%u", names->prefixes[i], index);
    return place;
}

static struct result_place locate(void *context, const uint8_t *instruction, unsigned size)
{
    const struct locator *locator = context;
    struct result result = locator_describe(locator, instruction, size);
    struct result_place place = {.is_big_endian = locator->arch->is_big_endian};
    if (result.home == RESULT_IN_MEMORY)
        place.bytes = result.bytes;
    if (result.home != RESULT_IN_REGISTERS)
        return place;
    place.register_count = result.registers[1] ? 2 : 1;
    place.bytes = result.bytes / place.register_count;
    for (unsigned i = 0; i < place.register_count; i++)
        place.registers[i] = place_register(locator, result.registers[i], result.offset);
    return place;
}

struct result_locator locator_for_tracer(struct locator *locator)
{
    return (struct result_locator){locate, locator};
}
