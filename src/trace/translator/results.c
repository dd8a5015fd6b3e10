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
    if (!step->stores || place->bytes * 8 > step->memory[0]->size)
        return 0;
    /* To read what a mask has left out could fault. */
    enum note_kind kind = accesses_kind_of_note(step);
    return kind == NOTE_NONE || kind == NOTE_BIT;
}

unsigned results_count_words(const struct draft *draft)
{
    unsigned parts = count_parts(draft);
    return parts ? parts * howmany(draft->result->bytes, PIECE_BYTES) : 0;
}

/* Moves the kept address to the lane that holds the bit. A shift would change the flags, so this
 * multiplies the bit's number until its lane's starts at the second byte. */
static void move_to_bit(struct draft *draft)
{
    const struct step *step = draft->steps;
    struct emitter *out = &draft->out;
    const uint8_t *address = (const uint8_t *)exchange.kept, *scratch = address + 8;
    unsigned bytes = step->memory[0]->size / 8, bytes_log2 = (unsigned)__builtin_ctz(bytes);
    unsigned temp = draft->borrowed[TEMP], lane = draft_borrow(draft, CURSOR, ANY_GPR);
    draft_save_cursor(draft);
    draft->has_cursor = false;
    emit_store(out, at_variable(scratch), step_gpr(step->operands[1].reg.value), 8);
    emit_load_signed(out, lane, at_variable(scratch), bytes);
    emit_lea(out, lane, at_sum(NO_GPR, lane, 2));
    emit_lea(out, lane, at_sum(NO_GPR, lane, 3 - bytes_log2));
    emit_store(out, at_variable(scratch), lane, 8);
    emit_load(out, lane, at_variable(scratch + 1), 8);
    emit_lea(out, temp, at_sum(temp, lane, bytes_log2));
    emit_store(out, at_variable(address), temp, 8);
    emit_store_constant(out, at_variable(address + TRACE_ADDRESS_BITS / 8), 0, 2);
}

void results_note_address(struct draft *draft)
{
    if (!count_parts(draft) || draft->result->register_count)
        return;
    unsigned temp = draft_borrow(draft, TEMP, ANY_GPR);
    operand_compute(&draft->out, temp, draft->steps, draft->steps->memory[0]);
    emit_store(&draft->out, at_variable(exchange.kept), temp, 8);
    if (accesses_kind_of_note(draft->steps) == NOTE_BIT)
        move_to_bit(draft);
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
