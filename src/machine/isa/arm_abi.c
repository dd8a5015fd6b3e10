#include "machine/isa/arm.h"

#include <elf.h>

static uint32_t rotated_constant(uint32_t word)
{
    unsigned by = (word >> 8 & 15) * 2;
    return (word & 255) >> by | (word & 255) << (-by & 31);
}

/* [bx pc; nop] add ip, pc, #a; add ip, ip, #b; ...; ldr pc, [ip, #c]! */
static size_t read_stub(const struct stub_code *stub, uint64_t *slot)
{
    size_t at = stub->size >= 4 && (little_endian_word(stub->bytes) & 0xffff) == 0x4778 ? 4 : 0;
    uint32_t sum = (uint32_t)(stub->address + at + 8);
    for (size_t first = at; at + 4 <= stub->size && at < first + 16; at += 4) {
        uint32_t word = little_endian_word(stub->bytes + at);
        if (at > first && (word & 0xfffff000) == 0xe5bcf000) {
            *slot = sum + (word & 0xfff);
            return at + 4;
        }
        if ((word & 0xfffff000) != (at == first ? 0xe28fc000 : 0xe28cc000))
            return 0;
        sum += rotated_constant(word);
    }
    return 0;
}

const struct arch_linkage linkage_arm = {
    .signal_returns = {{4, {0x4f, 0xf0, 0x77, 0x07}},
                       {4, {0x4f, 0xf0, 0xad, 0x07}},
                       {4, {0x77, 0x70, 0xa0, 0xe3}},
                       {4, {0xad, 0x70, 0xa0, 0xe3}},
                       {2, {0x77, 0x27}},
                       {2, {0xad, 0x27}}},
    .read_stub = read_stub,
    .stub_alignment = 4,
    .indirect_relocation = R_ARM_IRELATIVE,
};

/* All of it assembles as A32 and as Thumb. */
const struct arch_harness harness_of_arm = {
    .macro = "__arm__",
    .baseline = "-march=armv7-a+simd",
    .vector_header = "arm_neon.h",
    .vector_words = "[0-9]x[0-9]+_t\\b|\\bv\\w+_[fsup](8|16|32|64)\\b",
    .definitions = "#define takt_vector_operand \"w\"\n"
                   "#define takt_real_bytes 8\n"
                   "#define takt_vector_bytes 16\n",
    .register_loop = "subs %0, %0, #1\\n bne %l[takt_top]",
    .memory_loop = "ldr ip, %0\\n subs ip, ip, #1\\n str ip, %0\\n bne %l[takt_top]",
    .memory_start = "",
    .memory_operands = "\"m\"(takt_iterations)",
    .loop_clobbers = ", \"ip\"",
    .counter = "r10",
    .second_mode = ".thumb\n",
    .entry = ".syntax unified\n.fpu neon\n"
             "push {r3-r11, lr}\n vpush {d8-d15}\n"
             "sub sp, sp, #4096\n str r0, [sp, #4088]\n"
             "movw r0, #:lower16:takt_middle\n movt r0, #:upper16:takt_middle\n"
             ".irp n, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 14\n mov r\\n, r0\n.endr\n",
    .loop = "str lr, [sp, #4092]\n"
            "ldr lr, [sp, #4088]\n subs lr, lr, #1\n str lr, [sp, #4088]\n"
            "ldr lr, [sp, #4092]\n"
            "bne takt_top\n",
    .exit = "add sp, sp, #4096\n vpop {d8-d15}\n pop {r3-r11, pc}\n",
};
