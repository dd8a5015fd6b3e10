#include "trace/translator/spins.h"

#include <sys/param.h>

enum {
    MAX_LOOP_BYTES = 64,
    PAGE_BITS = 12,
    GPRS = 16,
};

struct flow {
    uint16_t defined_bits[GPRS]; /* the low ones, by this iteration */
    uint32_t inputs, outputs;    /* a bit for each register */
    uint32_t defined_flags, input_flags, output_flags;
    bool loads;
};

static bool is_exchange(const struct step *step)
{
    ZydisMnemonic mnemonic = step->instruction.mnemonic;
    return mnemonic == ZYDIS_MNEMONIC_XCHG || mnemonic == ZYDIS_MNEMONIC_CMPXCHG ||
           mnemonic == ZYDIS_MNEMONIC_CMPXCHG16B ||
           (mnemonic == ZYDIS_MNEMONIC_BTS && step->instruction.attributes & ZYDIS_ATTRIB_HAS_LOCK);
}

static bool is_zero_idiom(const struct step *step)
{
    const ZydisDecodedOperand *operands = step->operands;
    return step->instruction.mnemonic == ZYDIS_MNEMONIC_XOR &&
           operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
           operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER &&
           operands[0].reg.value == operands[1].reg.value;
}

static bool is_high_byte(ZydisRegister name)
{
    return name >= ZYDIS_REGISTER_AH && name <= ZYDIS_REGISTER_BH;
}

static void note_read(struct flow *flow, ZydisRegister name)
{
    unsigned gpr = step_gpr(name);
    unsigned bits =
        is_high_byte(name) ? 16 : ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, name);
    if (gpr != NO_GPR && flow->defined_bits[gpr] < bits)
        flow->inputs |= 1U << gpr;
}

/* Returns false for a register that is not followed. */
static bool note_write(struct flow *flow, const ZydisDecodedOperand *operand)
{
    unsigned gpr = step_gpr(operand->reg.value);
    ZydisRegisterClass class = ZydisRegisterGetClass(operand->reg.value);
    if (gpr == NO_GPR)
        return class == ZYDIS_REGCLASS_FLAGS || class == ZYDIS_REGCLASS_IP;
    flow->outputs |= 1U << gpr;
    if (operand->actions & ZYDIS_OPERAND_ACTION_WRITE && !is_high_byte(operand->reg.value))
        flow->defined_bits[gpr] =
            MAX(flow->defined_bits[gpr], operand->size >= 32 ? 64 : operand->size);
    return true;
}

static void note_flags(struct flow *flow, const ZydisAccessedFlags *flags)
{
    uint32_t written = flags->modified | flags->set_0 | flags->set_1 | flags->undefined;
    flow->input_flags |= flags->tested & ~flow->defined_flags;
    flow->defined_flags |= written;
    flow->output_flags |= written;
}

static bool follow(struct flow *flow, const struct step *step)
{
    if (step->stores && !is_exchange(step))
        return false;
    if (step->instruction.mnemonic == ZYDIS_MNEMONIC_NOP)
        return true;
    flow->loads |= step->memory_count;
    note_flags(flow, step->instruction.cpu_flags);
    const ZydisDecodedOperand *end = step->operands + step->instruction.operand_count;
    for (const ZydisDecodedOperand *operand = step->operands; operand < end; operand++) {
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
            note_read(flow, operand->mem.base);
            note_read(flow, operand->mem.index);
        } else if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER && !is_zero_idiom(step) &&
                   operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ) {
            note_read(flow, operand->reg.value);
        }
    }
    for (const ZydisDecodedOperand *operand = step->operands; operand < end; operand++)
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE && !note_write(flow, operand))
            return false;
    return !(flow->inputs & flow->outputs) && !(flow->input_flags & flow->output_flags);
}

/* A branch within the loop may only leave it, or start it again. */
static bool stays_in_line(const struct step *step, uint64_t start, uint64_t end)
{
    if (step->kind != STEP_JUMP_IF)
        return step->kind == STEP_PLAIN;
    uint64_t target = step_end(step) + step->operands[0].imm.value.u;
    return target <= start || target >= end;
}

bool spins_at(const struct step *branch, uint64_t target)
{
    static struct step step;
    uint64_t end = branch->address, at = target;
    if (target > end || end - target > MAX_LOOP_BYTES || (target ^ end) >> PAGE_BITS)
        return false;
    struct flow flow = {0};
    for (; at < end; at = step_end(&step))
        if (!step_decode(&step, at, (const uint8_t *)at, end - at) ||
            !stays_in_line(&step, target, step_end(branch)) || !follow(&flow, &step))
            return false;
    return follow(&flow, branch) && (flow.loads || target == end);
}
