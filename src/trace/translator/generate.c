#include "trace/translator/generate.h"

#include "trace/translator/accesses.h"
#include "trace/translator/branches.h"
#include "trace/translator/exchange.h"
#include "trace/translator/operand.h"
#include "trace/translator/results.h"

#include <string.h>

static void write_ud2(struct emitter *out)
{
    EMIT(out, 0x0f, 0x0b);
}

static void write_entry(struct draft *draft, unsigned words)
{
    struct emitter *out = &draft->out;
    draft->entry = out->at;
    draft->borrowed[CURSOR] = CURSOR_HOME;
    draft->borrowed[TEMP] = TEMP_HOME;
    draft->has_cursor = true;
    draft->words_left = 1 + words;
    emit_constant(out, TEMP_HOME, cursor_step(draft->count, draft->words_left));
    emit_lea(out, CURSOR_HOME, at_sum(CURSOR_HOME, TEMP_HOME, 0));
    emit_constant(out, TEMP_HOME, trace_block_word(draft->number));
    emit_store(out, draft_take_word(draft), TEMP_HOME, 8);
}

static unsigned widest_load(unsigned bytes)
{
    return bytes >= 8 ? 8 : bytes >= 4 ? 4 : bytes >= 2 ? 2 : 1;
}

static unsigned widest_aligned_load(uint64_t address, unsigned bytes)
{
    unsigned piece = widest_load(bytes);
    while (address % piece)
        piece /= 2;
    return piece;
}

/* Faults unless the code is as it was, up to the next instruction that could change it. */
static void write_check(struct draft *draft)
{
    const struct step *first = draft_step(draft), *last = first;
    while (!last->stores && last + 1 < draft->steps + draft->count)
        last++;
    struct emitter *out = &draft->out;
    draft_borrow_exactly(draft, TEMP, TEMP_HOME);
    draft_borrow_exactly(draft, CURSOR, RCX);
    draft->has_cursor = false;
    draft_mark(draft, true);
    unsigned size = (unsigned)(step_end(last) - first->address);
    unsigned piece = widest_load(size);
    for (unsigned done = 0; done < size; done += piece) {
        if (draft->aligns_checks)
            piece = widest_aligned_load(first->address + done, size - done);
        unsigned at = done + piece > size ? size - piece : done;
        uint64_t expected = 0;
        memcpy(&expected, first->bytes + at, piece);
        emit_constant(out, TEMP_HOME, first->address + at);
        emit_load(out, TEMP_HOME, at_offset(TEMP_HOME, 0), piece);
        emit_constant(out, RCX, -expected);
        emit_lea(out, RCX, at_sum(RCX, TEMP_HOME, 0));
        emit_jump_if_rcx_is_zero(out, out->at + 4);
        write_ud2(out);
    }
}

/* That of a RIP-relative lea into a whole register. */
static bool is_constant(const struct step *step)
{
    return step->relative && step->instruction.mnemonic == ZYDIS_MNEMONIC_LEA &&
           step->instruction.operand_width == 64;
}

static bool needs_stand_in(const struct step *step)
{
    return step->kind == STEP_EXTENDED_STATE ||
           (step->kind == STEP_PLAIN && step->relative && !is_constant(step));
}

bool generate_can_copy(const struct step *step)
{
    return step->kind != STEP_UNSUPPORTED &&
           (!needs_stand_in(step) || operand_stand_ins(step) & ~step->gprs);
}

static void write_base_access(struct draft *draft)
{
    const struct step *step = draft_step(draft);
    ZydisMnemonic mnemonic = step->instruction.mnemonic;
    bool is_fs = mnemonic == ZYDIS_MNEMONIC_RDFSBASE || mnemonic == ZYDIS_MNEMONIC_WRFSBASE;
    const uint8_t *base = (const uint8_t *)(is_fs ? &exchange.fs_base : &exchange.gs_base);
    unsigned gpr = step_gpr(step->operands[0].reg.value), bytes = step->operands[0].size / 8;
    if (step->kind == STEP_READ_BASE) {
        emit_load(&draft->out, gpr, at_variable(base), bytes);
        return;
    }
    emit_store_constant(&draft->out, at_variable(base + 4), 0, 4);
    emit_store(&draft->out, at_variable(base), gpr, bytes);
}

/* The program has made room only for the components that it was told of. */
static void write_extended_state(struct draft *draft)
{
    const struct step *step = draft_step(draft);
    struct emitter *out = &draft->out;
    unsigned temp = draft->borrowed[TEMP];
    draft_borrow_exactly(draft, CURSOR, RAX);
    draft->has_cursor = false;
    operand_compute(out, temp, step, step->memory[0]);
    emit_store(out, at_variable(&exchange.xsave_area), temp, 8);
    emit_load(out, RAX, at_variable(&exchange.spills[CURSOR]), 1);
    emit_lea(out, temp, at_variable(exchange.components));
    emit_load(out, RAX, at_sum(temp, RAX, 0), 1);
    emit_load(out, temp, at_variable(&exchange.xsave_area), 8);
    draft_mark(draft, false);
    operand_copy_step(out, step, temp);
}

static void write_copy(struct draft *draft)
{
    const struct step *step = draft_step(draft);
    struct emitter *out = &draft->out;
    if (step->kind == STEP_INVALID) {
        write_ud2(out);
    } else if (step->kind == STEP_READ_BASE || step->kind == STEP_WRITE_BASE) {
        write_base_access(draft);
    } else if (is_constant(step)) {
        operand_compute(out, step_gpr(step->operands[0].reg.value), step, step->relative);
    } else if (needs_stand_in(step)) {
        operand_compute(out, draft->borrowed[TEMP], step, step->relative);
        operand_copy_step(out, step, draft->borrowed[TEMP]);
    } else {
        emit_bytes(out, step->bytes, step->instruction.length);
    }
}

static void write_step(struct draft *draft)
{
    const struct step *step = draft_step(draft);
    if (draft->is_mutable && (!draft->index || step[-1].stores))
        write_check(draft);
    draft_give_back(draft, step->gprs);
    if (needs_stand_in(step))
        draft_borrow(draft, TEMP, operand_stand_ins(step));
    branches_borrow(draft);
    accesses_borrow(draft);
    results_note_address(draft);
    draft_mark(draft, false);
    accesses_write(draft);
    if (step->kind >= STEP_STOP) {
        branches_write(draft);
        return;
    }
    if (step->kind == STEP_EXTENDED_STATE)
        write_extended_state(draft);
    else
        write_copy(draft);
    accesses_finish(draft);
    results_write(draft);
    if (step->kind == STEP_EXTENDED_STATE && draft->stops_after_xsave)
        branches_stop_after(draft, step->stores ? STOP_XSAVE : STOP_XRSTOR);
    else if (draft->index + 1 == draft->count)
        branches_go_to(draft, step_end(step));
}

void generate_block(struct draft *draft)
{
    unsigned words = results_count_words(draft);
    for (unsigned i = 0; i < draft->count; i++)
        words += accesses_count_words(draft, &draft->steps[i]);
    write_entry(draft, words);
    for (draft->index = 0; draft->index < draft->count; draft->index++)
        write_step(draft);
}
