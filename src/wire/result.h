/* SPDX-License-Identifier: MIT */
/* Where an instruction leaves its result. The plugin cannot decode, so it asks the host. */
#ifndef TAKT_WIRE_RESULT_H
#define TAKT_WIRE_RESULT_H

#include <stdint.h>

enum {
    PLACE_PARTS = 2,
    PLACE_STATE_BYTES = 1 << 14, /* no register lies further into the CPU state */
};

/* All zeros for an instruction whose result is not wanted. */
struct result_place {
    uint32_t registers[PLACE_PARTS]; /* offsets in QEMU's CPU state; the low part first */
    uint16_t bytes;                  /* of each part */
    uint8_t register_count;          /* 0 if the result is what the instruction stores */
};

struct result_locator {
    struct result_place (*locate)(void *context, const uint8_t *instruction, unsigned size);
    void *context;
};

#endif
