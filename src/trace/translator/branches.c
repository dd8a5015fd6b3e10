#include "trace/translator/branches.h"

#include "trace/translator/exchange.h"
#include "trace/translator/links.h"
#include "trace/translator/operand.h"
#include "trace/translator/spins.h"

static uint64_t target_of(const struct step *step)
{
    return step_end(step) + step->operands[0].imm.value.u;
}

/* Every loop has a branch that goes back, or is indirect. */
static struct link link_to(const struct draft *draft, uint64_t target)
{
    const unsigned page_bits = 12;
    bool goes_on =
        target >= step_end(draft_step(draft)) && !((target ^ draft->steps->address) >> page_bits);
    return (struct link){.target = target, .checks_budget = !goes_on};
}

void branches_go_to(struct draft *draft, uint64_t target)
{
    draft_settle(draft);
    links_emit_jump(&draft->out, link_to(draft, target));
}

void branches_stop_after(struct draft *draft, enum stop_reason reason)
{
    draft_settle(draft);
    links_emit_jump(
        &draft->out,
        (struct link){.target = step_end(draft_step(draft)), .stops = true, .reason = reason});
}

/* Goes to the target, by way of the runtime if another thread could run. */
static void spin_to(struct draft *draft, uint64_t target)
{
    struct emitter *out = &draft->out;
    draft_settle(draft);
    emit_move(out, TEMP_HOME, RCX);
    emit_load(out, RCX, at_variable(&exchange.stops_at_spins), 8);
    emit_jump_if_rcx_is_zero(out, out->at);
    uint8_t *skipped = out->at;
    emit_move(out, RCX, TEMP_HOME);
    links_emit_jump(out, (struct link){.target = target, .stops = true, .reason = STOP_SPIN});
    skipped[-1] = (uint8_t)(out->at - skipped);
    emit_move(out, RCX, TEMP_HOME);
    links_emit_jump(out, link_to(draft, target));
}

void branches_borrow(struct draft *draft)
{
    enum step_kind kind = draft_step(draft)->kind;
    if (kind >= STEP_CALL && kind <= STEP_RETURN)
        draft_borrow(draft, TEMP, ANY_GPR);
}

static void push_return_address(struct draft *draft)
{
    emit_constant(&draft->out, draft->borrowed[TEMP], step_end(draft_step(draft)));
    emit_push(&draft->out, draft->borrowed[TEMP]);
}

static void load_target(struct draft *draft)
{
    const struct step *step = draft_step(draft);
    const ZydisDecodedOperand *operand = &step->operands[0];
    unsigned temp = draft->borrowed[TEMP];
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        emit_move(&draft->out, temp, step_gpr(operand->reg.value));
        return;
    }
    operand_compute(&draft->out, temp, step, operand);
    emit_load(&draft->out, temp, at_offset(temp, 0), 8);
}

/* To the address in TEMP. */
static void go_indirectly(struct draft *draft)
{
    bool is_call = draft_step(draft)->kind == STEP_CALL_INDIRECT;
    bool is_kept = is_call || draft->borrowed[TEMP] != TEMP_HOME;
    if (is_kept)
        emit_store(&draft->out, at_variable(&exchange.target), draft->borrowed[TEMP], 8);
    if (is_call)
        push_return_address(draft);
    draft_settle(draft);
    if (is_kept)
        emit_load(&draft->out, TEMP_HOME, at_variable(&exchange.target), 8);
    links_emit_indirect(&draft->out);
}

static void write_return(struct draft *draft)
{
    const struct step *step = draft_step(draft);
    emit_pop(&draft->out, draft->borrowed[TEMP]);
    if (step->instruction.operand_count_visible)
        emit_lea(&draft->out, RSP, at_offset(RSP, (uint16_t)step->operands[0].imm.value.u));
    go_indirectly(draft);
}

static void write_stop(struct draft *draft)
{
    const struct step *step = draft_step(draft);
    struct link link = {.target = step_end(step), .stops = true, .reason = step->stop};
    if (step->instruction.operand_count_visible) {
        link.gpr = (uint8_t)step_gpr(step->operands[0].reg.value);
        link.bytes = (uint8_t)(step->operands[0].size / 8);
    }
    draft_settle(draft);
    links_emit_jump(&draft->out, link);
}

static void write_conditional(struct draft *draft)
{
    const struct step *step = draft_step(draft);
    struct emitter *out = &draft->out;
    draft_settle(draft);
    if (step->kind == STEP_JUMP_IF && spins_at(step, target_of(step))) {
        links_emit_jump_if(out, (step->instruction.opcode & 15) ^ 1,
                           link_to(draft, step_end(step)));
        spin_to(draft, target_of(step));
        return;
    }
    if (step->kind == STEP_JUMP_IF) {
        links_emit_jump_if(out, step->instruction.opcode & 15, link_to(draft, target_of(step)));
        branches_go_to(draft, step_end(step));
        return;
    }
    /* These reach only 128 bytes. */
    emit_bytes(out, step->bytes, step->instruction.length - 1U);
    EMIT(out, JUMP_BYTES);
    branches_go_to(draft, step_end(step));
    branches_go_to(draft, target_of(step));
}

void branches_write(struct draft *draft)
{
    const struct step *step = draft_step(draft);
    switch (step->kind) {
    case STEP_STOP:
        if (step->stop == STOP_SPIN)
            spin_to(draft, step_end(step));
        else
            write_stop(draft);
        break;
    case STEP_JUMP_IF:
    case STEP_LOOP:
        write_conditional(draft);
        break;
    case STEP_RETURN:
        write_return(draft);
        break;
    case STEP_JUMP_INDIRECT:
    case STEP_CALL_INDIRECT:
        load_target(draft);
        go_indirectly(draft);
        break;
    default:
        if (step->kind == STEP_CALL)
            push_return_address(draft);
        if (step->kind == STEP_ABORTED_TRANSACTION) /* as any may be, with no reason given */
            emit_constant(&draft->out, RAX, 0);
        if (step->kind == STEP_JUMP && spins_at(step, target_of(step)))
            spin_to(draft, target_of(step));
        else
            branches_go_to(draft, target_of(step));
    }
}
