/* Instructions and their costs as blobs. A row for each would make saving several times slower. */
#ifndef TAKT_PROFILE_PACKING_H
#define TAKT_PROFILE_PACKING_H

#include "profile/cost_layout.h"

#include <glib.h>

struct packed_instruction {
    uint64_t address;
    uint32_t file; /* its id, or 0 */
    uint32_t line;
    uint8_t size;
    uint8_t bytes[15];
};

struct unpacker {
    const uint8_t *at, *end;
};

/* Addresses are relative to the end of the previous instruction in the blob: 0 for the first. */
void pack_instruction(GByteArray *blob, const struct packed_instruction *instruction,
                      uint64_t previous_end);
void pack_costs(GByteArray *blob, const struct costs *costs);

/* These return false for malformed data. `instruction` holds the previous one on entry, and all
 * zeros for the first. */
bool unpack_instruction(struct unpacker *unpacker, struct packed_instruction *instruction);
bool unpack_costs(struct unpacker *unpacker, struct costs *costs); /* from pack_costs() */
bool unpack_stored_costs(struct unpacker *unpacker, const struct cost_layout *layout,
                         struct costs *costs);

#endif
