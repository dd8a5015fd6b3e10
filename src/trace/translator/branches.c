#include "trace/translator/branches.h"

#include "trace/translator/exchange.h"
#include "trace/translator/links.h"
#include "trace/translator/operand.h"

static uint64_t target_of(const struct step *step)
{
    return step_end(step) + step->operands[0].imm.value.u;
}

static void leave_by(struct draft *draft, struct link link)
{
    draft_give_back(draft, ANY_GPR);
    link.site = emit_jump(&draft->out, switch_leave);
    links_add(link);
}

void branches_go_to(struct draft *draft, uint64_t target)
{
    leave_by(draft, (struct link){.target = target});
}

void branches_borrow(struct draft *draft)
{
    enum step_kind kind = draft_step(draft)->kind;
    if (kind == STEP_RETURN) {
        draft_borrow_exactly(draft, TEMP, RAX);
        draft_borrow_exactly(draft, CURSOR, RCX);
    }
    if (kind == STEP_JUMP_INDIRECT || kind == STEP_CALL_INDIRECT)
        draft_borrow(draft, TEMP, ANY_GPR);
    if (kind == STEP_CALL || kind == STEP_CALL_INDIRECT)
        draft_borrow(draft, CURSOR, ANY_GPR);
}

static void push_return_address(struct draft *draft)
{
    emit_constant(&draft->out, draft->borrowed[CURSOR], step_end(draft_step(draft)));
    emit_push(&draft->out, draft->borrowed[CURSOR]);
}

static void load_target(struct draft *draft)
{
    const struct step *step = draft_step(draft);
    const ZydisDecodedOperand *operand = &step->operands[0];
    unsigned temp = draft->borrowed[TEMP];
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        emit_lea(&draft->out, temp, at_offset(step_gpr(operand->reg.value), 0));
        return;
    }
    operand_compute(&draft->out, temp, step, operand);
    emit_load(&draft->out, temp, at_offset(temp, 0), 8);
}

/* To the address in TEMP. */
static void go_indirectly(struct draft *draft)
{
    if (draft->borrowed[TEMP] != RAX) {
        emit_store(&draft->out, at_variable(&exchange.target), draft->borrowed[TEMP], 8);
        draft_borrow_exactly(draft, TEMP, RAX);
        emit_load(&draft->out, RAX, at_variable(&exchange.target), 8);
    }
    draft_borrow_exactly(draft, CURSOR, RCX);
    links_emit_indirect(&draft->out);
}

static void write_return(struct draft *draft)
{
    const struct step *step = draft_step(draft);
    emit_pop(&draft->out, RAX);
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
    leave_by(draft, link);
}

static void write_conditional(struct draft *draft)
{
    const struct step *step = draft_step(draft);
    struct emitter *out = &draft->out;
    draft_give_back(draft, ANY_GPR);
    if (step->kind == STEP_JUMP_IF) {
        uint8_t *site = emit_jump_if(out, step->instruction.opcode & 15, switch_leave);
        links_add((struct link){.target = target_of(step), .site = site});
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
        if (step->kind == STEP_CALL_INDIRECT)
            push_return_address(draft);
        go_indirectly(draft);
        break;
    default:
        if (step->kind == STEP_CALL)
            push_return_address(draft);
        if (step->kind == STEP_ABORTED_TRANSACTION) /* as any may be, with no reason given */
            emit_constant(&draft->out, RAX, 0);
        branches_go_to(draft, target_of(step));
    }
}
