#include "machine/isa/interpret.h"

static enum flow flow_of(const struct raw_instruction *raw)
{
    if (raw->is_return)
        return FLOW_RETURN;
    if (raw->is_call) {
        /* LLVM does not flag indirect calls; a direct one has only its target as an operand. */
        return raw->operands[0].is_register ? FLOW_INDIRECT_CALL : FLOW_CALL;
    }
    if (!raw->is_branch)
        return FLOW_NEXT;
    if (raw->is_indirect)
        return FLOW_INDIRECT_JUMP;
    return raw->is_conditional ? FLOW_CONDITIONAL : FLOW_JUMP;
}

void interpret_plainly(const struct raw_instruction *raw, unsigned first_address,
                       struct instruction *instruction)
{
    instruction->flow = flow_of(raw);
    instruction->has_delay_slot = raw->has_delay_slot;
    instruction->loads = raw->may_load;
    instruction->stores = raw->may_store;
    for (unsigned i = 0; i < raw->operand_count; i++) {
        const struct raw_operand *operand = &raw->operands[i];
        if (!operand->name.count)
            continue;
        if (operand->is_written) {
            register_set_add_name(&instruction->writes, &operand->name);
        } else if (operand->is_memory || (i >= first_address && !operand->is_implicit)) {
            register_set_add_name(&instruction->address, &operand->name);
        } else if (!raw->breaks_dependency || operand->is_implicit) {
            register_set_add_name(&instruction->reads, &operand->name);
        }
    }
    instruction->is_indexed = instruction->address.count > 1;
}

uint16_t interpret_address_form(const struct raw_instruction *raw, unsigned first, unsigned count)
{
    uint64_t hash = 0;
    for (unsigned i = first; i < first + count && i < raw->operand_count; i++) {
        const struct raw_operand *operand = &raw->operands[i];
        hash += operand->is_register ? operand->name.numbers[0] : (uint64_t)operand->immediate;
        hash = (hash + 1) * UINT64_C(0x9e3779b97f4a7c15);
    }
    return (uint16_t)(hash >> 48) | 2;
}
