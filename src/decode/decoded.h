/* Bytes to instructions with their timing. Equal bytes are decoded once. */
#ifndef TAKT_DECODE_DECODED_H
#define TAKT_DECODE_DECODED_H

#include "decode/timing.h"
#include "isa/result.h"

enum {
    LONGEST_INSTRUCTION = 15
};

struct encoding {
    uint8_t size;
    uint8_t bytes[LONGEST_INSTRUCTION]; /* zeros after `size` */
};

struct decoded {
    struct encoding encoding;
    struct instruction instruction;
    const struct timing *timing;
};

struct decode_cache;

/* `cpu` must outlive it. */
struct decode_cache *decode_cache_new(const struct cpu *cpu, struct error *error);
void decode_cache_free(struct decode_cache *cache);

const struct timing_tables *decode_cache_tables(const struct decode_cache *cache);

/* The instruction that is exactly these bytes. If LLVM knows none, it has no opcode, and a default
 * timing. It lives as long as the cache. */
const struct decoded *decode_cache_get(struct decode_cache *cache, const uint8_t *bytes,
                                       unsigned size);

/* The size of the instruction that starts `bytes`; 0 if LLVM knows none. */
unsigned decode_cache_measure(struct decode_cache *cache, const uint8_t *bytes, size_t size);

/* What an instruction computes. The architecture must have `results`. */
struct result decode_cache_result(struct decode_cache *cache, const uint8_t *bytes, unsigned size);

#endif
