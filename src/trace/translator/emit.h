/* Encodes the few instructions that the translator adds to the program's. None changes the flags.
 * Zydis encodes the rare ones; for the common ones it would take longer than all else. */
#ifndef TAKT_TRACE_TRANSLATOR_EMIT_H
#define TAKT_TRACE_TRANSLATOR_EMIT_H

#include "trace/translator/guest_state.h"

#include <Zydis/Zydis.h>
#include <stdbool.h>
#include <stddef.h>

enum {
    NO_GPR = GPR_COUNT,
    JUMP_BYTES = 5,
};

struct emitter {
    uint8_t *at;
};

struct address {
    const void *variable; /* of the runtime's; if there is one, the rest is unused */
    int32_t displacement;
    uint8_t base, index, scale_log2;
    bool is_narrow; /* it is computed in 32 bits */
    bool has_gs;
};

static inline struct address at_variable(const void *variable)
{
    return (struct address){.variable = variable};
}

static inline struct address at_offset(unsigned base, int32_t displacement)
{
    return (struct address){.base = (uint8_t)base, .index = NO_GPR, .displacement = displacement};
}

static inline struct address at_sum(unsigned base, unsigned index, unsigned scale_log2)
{
    return (struct address){
        .base = (uint8_t)base, .index = (uint8_t)index, .scale_log2 = (uint8_t)scale_log2};
}

void emit_bytes(struct emitter *out, const void *bytes, size_t count);

#define EMIT(out, ...)                                                                             \
    emit_bytes(out, (const uint8_t[]){__VA_ARGS__}, sizeof(uint8_t[]){__VA_ARGS__})

/* A load of under 8 bytes clears the rest of the register. A store takes 4 or 8. */
void emit_load(struct emitter *out, unsigned gpr, struct address from, unsigned bytes);
void emit_load_signed(struct emitter *out, unsigned gpr, struct address from, unsigned bytes);
void emit_store(struct emitter *out, struct address to, unsigned gpr, unsigned bytes);
void emit_lea(struct emitter *out, unsigned gpr, struct address address);
void emit_constant(struct emitter *out, unsigned gpr, uint64_t value);

/* Of 2 or 4 bytes. */
void emit_store_constant(struct emitter *out, struct address to, uint32_t value, unsigned bytes);

void emit_move(struct emitter *out, unsigned to, unsigned from);
void emit_jump_through(struct emitter *out, struct address address);
void emit_push(struct emitter *out, unsigned gpr);
void emit_pop(struct emitter *out, unsigned gpr);

/* Stores a vector register, or `bytes` of a mask. The address is a register and an offset. */
void emit_store_special(struct emitter *out, struct address to, ZydisRegister source,
                        unsigned bytes);

/* Each returns the site: the four bytes that hold the distance. */
uint8_t *emit_jump(struct emitter *out, const uint8_t *target);
uint8_t *emit_jump_if(struct emitter *out, unsigned condition, const uint8_t *target);
void emit_aim(uint8_t *site, const uint8_t *target);

/* The target is within 128 bytes. */
void emit_jump_if_rcx_is_zero(struct emitter *out, const uint8_t *target);

#endif
