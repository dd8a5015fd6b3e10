/* Tells the tracer where each instruction's result is. */
#ifndef TAKT_TRACE_VALUES_LOCATOR_H
#define TAKT_TRACE_VALUES_LOCATOR_H

#include "sim/decode/decoded.h"
#include "trace/format/result.h"

/* Registers of one kind, in the tracer's CPU state. */
struct register_bank {
    uint32_t first, stride;
};

enum {
    BANK_INTEGER,
    BANK_VECTOR,
    BANK_SPECIAL,
    BANK_COUNT
};

enum {
    MAX_NAMED_BYTES = 16, /* QEMU gives plugins no upper half of a ymm register */
};

struct locator {
    struct decode_cache *decoder;
    const struct arch *arch;
    /* May be NULL. Whether the tracer ends a block after this, although control goes on. */
    bool (*ends_block)(const uint8_t *instruction, unsigned size);
    bool uses_names;    /* QEMU hides its CPU state, so the plugin asks it for each register */
    bool reads_at_once; /* registers are read before the next instruction begins */
    bool pairs_floats;
    struct register_bank banks[BANK_COUNT];
};

/* The instruction's result, as this tracer holds and shows it. */
struct result locator_describe(const struct locator *locator, const uint8_t *instruction,
                               unsigned size);

struct result_locator locator_for_tracer(struct locator *locator);

#endif
