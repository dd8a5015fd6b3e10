/* One of the program's instructions, and what its copy must do besides. */
#ifndef TAKT_TRACE_TRANSLATOR_STEP_H
#define TAKT_TRACE_TRANSLATOR_STEP_H

#include "trace/translator/emit.h"
#include "trace/translator/translator.h"

enum step_kind {
    STEP_PLAIN,
    STEP_READ_BASE, /* of FS or GS */
    STEP_WRITE_BASE,
    STEP_EXTENDED_STATE, /* xsave, xrstor and their like */
    /* These end a block. */
    STEP_REPEAT,
    STEP_TRAP,    /* it raises a signal */
    STEP_INVALID, /* Zydis has only its length */
    STEP_STOP,
    STEP_JUMP,
    STEP_JUMP_IF,
    STEP_LOOP, /* and jrcxz */
    STEP_CALL,
    STEP_JUMP_INDIRECT,
    STEP_CALL_INDIRECT,
    STEP_RETURN,
    STEP_ABORTED_TRANSACTION,
    STEP_UNSUPPORTED, /* and is no part of it */
};

struct step {
    uint64_t address;
    const uint8_t *bytes;
    enum step_kind kind;
    enum stop_reason stop; /* of STEP_STOP */
    uint16_t gprs;         /* a bit for each that it uses */
    uint8_t memory_count;
    bool stores;
    const ZydisDecodedOperand *memory[2]; /* that it reads or writes */
    /* An operand whose address a copy would get wrong: it counts from RIP, FS or GS. */
    const ZydisDecodedOperand *relative;
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

void step_prepare(void);

/* Returns false if the instruction goes on past the `available` bytes. */
bool step_decode(struct step *step, uint64_t address, const uint8_t *bytes, size_t available);

/* The integer register of which this is a part, or NO_GPR. */
unsigned step_gpr(ZydisRegister name);

static inline uint64_t step_end(const struct step *step)
{
    return step->address + step->instruction.length;
}

static inline bool step_ends_block(const struct step *step)
{
    return step->kind >= STEP_REPEAT;
}

static inline bool operand_has_segment(const ZydisDecodedOperand *operand)
{
    return operand->mem.type != ZYDIS_MEMOP_TYPE_AGEN &&
           (operand->mem.segment == ZYDIS_REGISTER_FS || operand->mem.segment == ZYDIS_REGISTER_GS);
}

static inline bool operand_counts_from_rip(const ZydisDecodedOperand *operand)
{
    return operand->mem.base == ZYDIS_REGISTER_RIP || operand->mem.base == ZYDIS_REGISTER_EIP;
}

bool step_loads(const struct step *step, const ZydisDecodedOperand *operand);
bool step_stores(const struct step *step, const ZydisDecodedOperand *operand);

#endif
