#include "trace/native/native_values.h"

#include "trace/format/runtime_command.h"

enum {
    OPERAND_SIZE_PREFIX = 0x66,
    REP_PREFIX = 0xf3,
    REX_PREFIX = 0x40,
};

/* rdrand and rdseed; or after a `rep` prefix, rdpid. */
static bool is_random_or_rdpid(const uint8_t *bytes, unsigned size)
{
    unsigned at = bytes[0] == OPERAND_SIZE_PREFIX || bytes[0] == REP_PREFIX;
    at += at < size && (bytes[at] & 0xf0) == REX_PREFIX;
    return size == at + 3 && memcmp(bytes + at, "\x0f\xc7", 2) == 0 && bytes[at + 2] >= 0xf0;
}

/* The runtime answers these itself, and so ends their blocks: cpuid, pause, xgetbv, rdpid, and
 * the reads of the clock. */
static bool is_answered(const uint8_t *bytes, unsigned size)
{
    return (size == 2 && memcmp(bytes, "\x0f\xa2", 2) == 0) ||
           (size == 2 && memcmp(bytes, "\xf3\x90", 2) == 0) ||
           (size == 3 && memcmp(bytes, "\x0f\x01\xd0", 3) == 0) ||
           (bytes[0] == REP_PREFIX && is_random_or_rdpid(bytes, size)) ||
           results_x86_reads_clock(bytes, size);
}

static bool is_answered_from_origin(const uint8_t *bytes, unsigned size)
{
    return is_answered(bytes, size) || is_random_or_rdpid(bytes, size);
}

bool native_find_registers(struct locator *locator, const struct tracer_options *options,
                           struct error *error)
{
    (void)error;
    locator->ends_block =
        options->is_hermetic || options->origin ? is_answered_from_origin : is_answered;
    locator->reads_at_once = true;
    locator->banks[BANK_INTEGER] = (struct register_bank){RUNTIME_INTEGERS, RUNTIME_INTEGER_STRIDE};
    locator->banks[BANK_VECTOR] = (struct register_bank){RUNTIME_VECTORS, RUNTIME_VECTOR_STRIDE};
    return true;
}
