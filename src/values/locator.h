/* Tells the plugin where each instruction's result is. */
#ifndef TAKT_VALUES_LOCATOR_H
#define TAKT_VALUES_LOCATOR_H

#include "decode/decoded.h"
#include "record/tracer.h"

/* Registers of one kind, in QEMU's CPU state. */
struct register_bank {
    uint32_t first, stride;
};

struct locator {
    struct decode_cache *decoder;
    struct register_bank integers, vectors;
};

/* Finds the registers with one small program, under the QEMU that `tracing` names, and checks the
 * results of another. Fails unless they are right. */
bool locator_init(struct locator *locator, struct decode_cache *decoder,
                  const struct tracer_options *tracing, struct error *error);

struct result_locator locator_for_tracer(struct locator *locator);

#endif
