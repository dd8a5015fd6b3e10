/* Bytes to instructions with their timing. Equal bytes are decoded once. */
#ifndef TAKT_SIM_DECODE_DECODED_H
#define TAKT_SIM_DECODE_DECODED_H

#include "machine/isa/footprint.h"
#include "machine/isa/result.h"
#include "sim/decode/timing.h"

enum {
    LONGEST_INSTRUCTION = 15
};

struct encoding {
    uint8_t size : 4, mode : 4;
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

/* A place in consecutive instructions. Start it with their mode. */
struct code_cursor {
    unsigned mode, governed;
};

/* The same, where the mode is known and need not be guessed. Moves the cursor past it. */
const struct decoded *decode_cache_next(struct decode_cache *cache, struct code_cursor *cursor,
                                        const uint8_t *bytes, unsigned size);

/* Likewise, for the instruction that starts `bytes`. NULL if LLVM knows none. */
const struct decoded *decode_cache_first(struct decode_cache *cache, struct code_cursor *cursor,
                                         const uint8_t *bytes, size_t size);

/* Hints that these will be asked for, so that the host's cache misses overlap. */
void decode_cache_expect(const struct decode_cache *cache, unsigned mode,
                         const struct code_run *run);

/* Where the direct branch that ends at `end` goes; 0 if that is unknown. */
uint64_t decode_cache_target(struct decode_cache *cache, const struct decoded *branch,
                             uint64_t end);

/* Which instruction of a block decides where it goes: the last, unless that fills a delay slot. */
static inline unsigned decoded_branch_place(const struct decoded *const *block, unsigned count)
{
    return count - 1 - (count > 1 && block[count - 2]->instruction.has_delay_slot);
}

/* The size of the instruction that starts `bytes`; 0 if LLVM knows none. */
unsigned decode_cache_measure(struct decode_cache *cache, const uint8_t *bytes, size_t size);

/* What an instruction computes. The architecture must have `results`. */
struct result decode_cache_result(struct decode_cache *cache, const uint8_t *bytes, unsigned size);

struct footprint decode_cache_footprint(struct decode_cache *cache, const struct decoded *decoded);

struct support {
    bool is_lacking;
    const char *extension; /* the one that the CPU lacks; NULL if that is not known */
};

/* Finds whether the CPU has the instruction. */
bool decode_cache_support(struct decode_cache *cache, const struct decoded *decoded,
                          struct support *support, struct error *error);

#endif
