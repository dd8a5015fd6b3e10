/* SQLite does not notice a changed byte within a value, so each table has a CRC-32 of its values,
 * row by row. docs/reference/profile-format.md defines it. */
#ifndef TAKT_PROFILE_CHECKSUM_H
#define TAKT_PROFILE_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

/* Start from all zeros. */
struct checksum {
    uint32_t crc;
    size_t pending_size;
    uint8_t pending[1024]; /* zlib is slow on a few bytes at a time */
};

void checksum_add_null(struct checksum *checksum);
void checksum_add_integer(struct checksum *checksum, uint64_t value);
void checksum_add_real(struct checksum *checksum, double value);
void checksum_add_bytes(struct checksum *checksum, const void *bytes, size_t size);
uint32_t checksum_value(struct checksum *checksum);

#endif
