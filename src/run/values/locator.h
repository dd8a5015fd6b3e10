/* Tells the plugin where each instruction's result is. */
#ifndef TAKT_RUN_VALUES_LOCATOR_H
#define TAKT_RUN_VALUES_LOCATOR_H

#include "sim/decode/decoded.h"
#include "trace/qemu/tracer.h"

/* Registers of one kind, in QEMU's CPU state. */
struct register_bank {
    uint32_t first, stride;
};

enum {
    BANK_INTEGER,
    BANK_VECTOR,
    BANK_SPECIAL,
    BANK_COUNT
};

struct locator {
    struct decode_cache *decoder;
    const struct arch *arch;
    int qemu_release;
    bool uses_names; /* QEMU hides its CPU state, so the plugin asks it for each register */
    bool pairs_floats;
    struct register_bank banks[BANK_COUNT];
};

/* Finds the registers with one small program, under the QEMU that `tracing` names, and checks the
 * results of another. Fails unless they are right. */
bool locator_init(struct locator *locator, struct decode_cache *decoder,
                  const struct tracer_options *tracing, struct error *error);

/* The instruction's result, as this QEMU holds and shows it. */
struct result locator_describe(const struct locator *locator, const uint8_t *instruction,
                               unsigned size);

/* Whether this QEMU ends a block after the instruction because it reads the clock. */
bool locator_stops_for_clock(const struct locator *locator, const uint8_t *instruction,
                             unsigned size);

struct result_locator locator_for_tracer(struct locator *locator);

#endif
