#include "machine/isa/footprint.h"

#include "machine/isa/x86.h"

#include <elf.h>

static void set_bytes(struct footprint *footprint, unsigned bytes)
{
    footprint->load.bytes = footprint->store.bytes = bytes;
}

static struct sum at_register(const char *x86_name)
{
    return (struct sum){.base = x86_name_register(x86_name).numbers[0]};
}

static void fix_x86(const struct raw_instruction *raw, const struct instruction *instruction,
                    struct footprint *footprint)
{
    if (raw_is(raw, "MOVSB MOVSW MOVSL MOVSQ STOS* LODS* SCAS* CMPSB CMPSW CMPSL CMPSQ")) {
        footprint->load.start = at_register(raw_is(raw, "SCAS*") ? "RDI" : "RSI");
        footprint->store.start = at_register("RDI");
    } else if (raw_is(raw, "LEAVE*")) {
        footprint->load.start = at_register("RBP");
        set_bytes(footprint, raw_is(raw, "*64") ? 8 : 4);
    } else if (instruction->steps_stack) {
        /* Of a push from memory or a pop to it, `instruction` has only the stack's side. */
        struct byte_span *other = instruction->base_step < 0 ? &footprint->load : &footprint->store;
        if (instruction->loads && instruction->stores)
            other->start = x86_memory_sum(raw);
    }
}

static void fix_riscv(const struct raw_instruction *raw, const struct instruction *instruction,
                      struct footprint *footprint)
{
    (void)instruction;
    if (!raw_is(raw, "AUIPC"))
        return;
    uint32_t distance = ((uint32_t)raw->operands[1].immediate << 12) - raw->size;
    footprint->computes_sum = true;
    footprint->result = (struct sum){.is_relative = true, .displacement = (int32_t)distance};
}

static void fix_mips(const struct raw_instruction *raw, const struct instruction *instruction,
                     struct footprint *footprint)
{
    if (raw_is(raw, "LB LBu SB LH LHu SH")) {
        set_bytes(footprint, raw->opcode[1] == 'B' ? 1 : 2);
    } else if (raw_is(raw, "LWL LWR SWL SWR")) {
        /* Each stays within the aligned word that holds its address. */
        footprint->load.start.displacement &= -4;
        footprint->store = footprint->load;
    } else if (raw_is(raw, "OR ADDu") && !raw->operands[2].name.count) {
        footprint->computes_sum = true;
        footprint->result = (struct sum){.base = instruction->reads.numbers[0]};
    }
}

static void fix_ppc(const struct raw_instruction *raw, const struct instruction *instruction,
                    struct footprint *footprint)
{
    static const struct {
        unsigned bytes;
        const char *opcodes;
    } widths[] = {
        {1, "*XSIB* *VEBX *XVRBX"},
        {2, "*XSIH* *VEHX *XVRHX"},
        {4, "*XSIW* *FIW* *XSSP* *VEWX *XVRWX LXVWSX"},
        {8, "*XVRDX LXVDSX"},
        {16, "LQ LQARX PLQ STQ STQCX PSTQ"},
    };
    for (size_t i = 0; i < sizeof widths / sizeof *widths; i++)
        if (raw_is(raw, widths[i].opcodes))
            set_bytes(footprint, widths[i].bytes);
    if (raw_is(raw, "LMW STMW"))
        set_bytes(footprint, 4 * (REGISTER_VECTOR - raw->operands[0].name.numbers[0]));
    if (instruction->written_back) {
        footprint->stepped = instruction->written_back;
        footprint->step = instruction->sum;
    }
}

/* A base and a displacement, in two bytes. */
static struct sum s390_address(const uint8_t *field)
{
    unsigned base = field[0] >> 4;
    return (struct sum){.base = (uint8_t)(base ? REGISTER_INTEGER + base : REGISTER_NONE),
                        .displacement = (field[0] & 15) << 8 | field[1]};
}

static void fix_s390(const struct raw_instruction *raw, const struct instruction *instruction,
                     struct footprint *footprint)
{
    (void)instruction;
    /* LLVM states no width where the other operand is a constant, or the address is relative. */
    if (raw_is(raw, "MVI MVIY NI NIY OI OIY XI XIY TM TMY CLI CLIY"))
        set_bytes(footprint, 1);
    else if (raw_is(raw, "MVHHI CHHSI CLHHSI *HRL"))
        set_bytes(footprint, 2);
    else if (raw_is(raw, "MVHI CHSI CLFHSI ASI ALSI *GFRL"))
        set_bytes(footprint, 4);
    else if (raw_is(raw, "VLM VSTM VLMAlign VSTMAlign"))
        set_bytes(footprint,
                  16 * (raw->operands[1].name.numbers[0] - raw->operands[0].name.numbers[0] + 1U));
    if (raw_is(raw, "MVC XC NC OC CLC")) {
        footprint->store = (struct byte_span){s390_address(raw->bytes + 2), raw->bytes[1] + 1U};
        footprint->load = footprint->store;
        if (raw_is(raw, "MVC"))
            footprint->load.start = s390_address(raw->bytes + 4);
    } else if (footprint->load.start.is_relative || raw_is(raw, "LARL")) {
        uint32_t distance = 2 * big_endian_word(raw->bytes + 2) - raw->size;
        struct sum target = {.is_relative = true, .displacement = (int32_t)distance};
        footprint->load.start = footprint->store.start = footprint->result = target;
        footprint->computes_sum = raw_is(raw, "LARL");
    }
}

static footprint_fixer *fixer_of(const struct arch *arch)
{
    switch (arch->elf_machine) {
    case EM_X86_64:
    case EM_386:
        return fix_x86;
    case EM_AARCH64:
        return footprint_fix_aarch64;
    case EM_ARM:
        return footprint_fix_arm;
    case EM_RISCV:
        return fix_riscv;
    case EM_MIPS:
        return fix_mips;
    case EM_PPC64:
        return fix_ppc;
    case EM_S390:
        return fix_s390;
    default:
        return NULL;
    }
}

struct footprint footprint_of(const struct arch *arch, const struct raw_instruction *raw,
                              const struct instruction *instruction, unsigned stated_bytes)
{
    unsigned bytes = stated_bytes ? stated_bytes : instruction->access_bytes;
    struct byte_span span = {instruction->sum, bytes ? bytes : 1};
    struct footprint footprint = {
        .load = span,
        .store = span,
        .computes_sum = instruction->computes_sum,
        .result = instruction->sum,
        .stepped = instruction->base_step ? instruction->sum.base : REGISTER_NONE,
        .step = {.base = instruction->sum.base, .displacement = instruction->base_step},
    };
    footprint_fixer *fix = fixer_of(arch);
    if (fix)
        fix(raw, instruction, &footprint);
    return footprint;
}

/* The other ABIs keep the stack pointer aligned for any one register, so no guess can go wrong. */
struct register_set footprint_frame_registers(const struct arch *arch)
{
    if (arch->elf_machine == EM_S390)
        return (struct register_set){1, {REGISTER_INTEGER + 15}};
    if (fixer_of(arch) != fix_x86)
        return (struct register_set){0};
    return (struct register_set){2, {at_register("RSP").base, at_register("RBP").base}};
}
