#include "trace/translator/results.h"

#include "trace/format/runtime_command.h"
#include "trace/format/trace.h"
#include "trace/translator/accesses.h"
#include "trace/translator/exchange.h"
#include "trace/translator/operand.h"

#include <sys/param.h>

enum {
    PIECE_BYTES = sizeof(uint32_t),
    VECTORS = 32,
};

static bool can_read(struct place_register part, unsigned bytes)
{
    if (part.offset < RUNTIME_VECTORS)
        return part.offset / RUNTIME_INTEGER_STRIDE < GPR_COUNT &&
               part.offset % RUNTIME_INTEGER_STRIDE + bytes <= RUNTIME_INTEGER_STRIDE;
    return (part.offset - RUNTIME_VECTORS) / RUNTIME_VECTOR_STRIDE < VECTORS &&
           part.offset % RUNTIME_VECTOR_STRIDE + bytes <= RUNTIME_VECTOR_STRIDE;
}

/* How many parts of it can be had. */
static unsigned count_parts(const struct draft *draft)
{
    const struct result_place *place = draft->result;
    const struct step *step = draft->steps;
    if (!place || !place->bytes || (step->kind != STEP_PLAIN && step->kind != STEP_READ_BASE))
        return 0;
    for (unsigned i = 0; i < place->register_count; i++)
        if (!can_read(place->registers[i], place->bytes))
            return 0;
    if (place->register_count)
        return place->register_count;
    /* To read what a mask has left out could fault. */
    return step->stores && accesses_are_plain(step) && place->bytes * 8 <= step->memory[0]->size;
}

unsigned results_count_words(const struct draft *draft)
{
    unsigned parts = count_parts(draft);
    return parts ? parts * howmany(draft->result->bytes, PIECE_BYTES) : 0;
}

void results_note_address(struct draft *draft)
{
    if (!count_parts(draft) || draft->result->register_count)
        return;
    unsigned temp = draft_borrow(draft, TEMP, ANY_GPR);
    operand_compute(&draft->out, temp, draft->steps, draft->steps->memory[0]);
    emit_store(&draft->out, at_variable(exchange.kept), temp, 8);
}

/* Copies the register to exchange.kept. Returns the result's offset there. */
static unsigned keep(struct draft *draft, struct place_register part)
{
    if (part.offset < RUNTIME_VECTORS) {
        emit_store(&draft->out, at_variable(exchange.kept), part.offset / RUNTIME_INTEGER_STRIDE,
                   8);
        return part.offset % RUNTIME_INTEGER_STRIDE;
    }
    unsigned offset = part.offset % RUNTIME_VECTOR_STRIDE, end = offset + draft->result->bytes;
    unsigned bytes = end <= 16 ? 16 : end <= 32 ? 32 : 64;
    ZydisRegister first = bytes == 16   ? ZYDIS_REGISTER_XMM0
                          : bytes == 32 ? ZYDIS_REGISTER_YMM0
                                        : ZYDIS_REGISTER_ZMM0;
    emit_lea(&draft->out, draft->borrowed[TEMP], at_variable(exchange.kept));
    emit_store_special(&draft->out, at_offset(draft->borrowed[TEMP], 0),
                       first + (part.offset - RUNTIME_VECTORS) / RUNTIME_VECTOR_STRIDE, bytes);
    return offset;
}

void results_write(struct draft *draft)
{
    const struct result_place *place = draft->result;
    struct emitter *out = &draft->out;
    for (unsigned part = 0; part < count_parts(draft); part++) {
        unsigned temp = draft_borrow(draft, TEMP, ANY_GPR);
        draft_borrow(draft, CURSOR, ANY_GPR);
        unsigned offset = place->register_count ? keep(draft, place->registers[part]) : 0;
        for (unsigned at = 0; at < place->bytes; at += PIECE_BYTES) {
            struct address from = at_variable((const uint8_t *)exchange.kept + offset + at);
            if (!place->register_count) {
                emit_load(out, temp, at_variable(exchange.kept), 8);
                from = at_offset(temp, (int32_t)at);
            }
            emit_load(out, temp, from, MIN(place->bytes - at, PIECE_BYTES));
            struct address word = draft_take_word(draft);
            emit_store(out, word, temp, PIECE_BYTES);
            word.displacement += PIECE_BYTES;
            emit_store_constant(out, word, (uint32_t)(trace_result_word(0) >> 32), PIECE_BYTES);
        }
    }
}
