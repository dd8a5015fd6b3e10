/* SPDX-License-Identifier: MIT */
/* Where an instruction leaves its result. The plugin cannot decode, so it asks the host. */
#ifndef TAKT_TRACE_FORMAT_RESULT_H
#define TAKT_TRACE_FORMAT_RESULT_H

#include <stdint.h>

enum {
    PLACE_PARTS = 2,
    PLACE_STATE_BYTES = 1 << 16, /* no register lies further into the CPU state */
    PLACE_NAME_BYTES = 8,
};

struct place_register {
    uint32_t offset; /* in the named register, from its lowest byte; if none, in QEMU's CPU state */
    char names[2][PLACE_NAME_BYTES]; /* either may be QEMU's; padded with zeros */
};

/* All zeros for an instruction whose result is not wanted. */
struct result_place {
    struct place_register registers[PLACE_PARTS]; /* the low part first */
    uint16_t bytes;                               /* of each part */
    uint8_t register_count; /* 0 if the result is what the instruction stores */
    uint8_t is_big_endian;  /* as memory and named registers then are */
};

struct result_locator {
    struct result_place (*locate)(void *context, const uint8_t *instruction, unsigned size);
    void *context;
};

#endif
