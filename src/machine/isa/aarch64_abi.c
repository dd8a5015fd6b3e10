#include "machine/isa/arch.h"

#include <elf.h>

static uint64_t branch_target(const uint8_t *bytes, unsigned size, uint64_t end)
{
    uint32_t word = little_endian_word(bytes);
    bool is_unconditional = (word & 0x7c000000) == 0x14000000;
    bool tests_bit = (word & 0x7e000000) == 0x36000000;
    uint64_t words =
        is_unconditional ? signed_field(word, 0, 26) : signed_field(word, 5, tests_bit ? 14 : 19);
    return end - size + 4 * words;
}

/* [bti c] adrp x16, page; ldr x17, [x16, #offset] */
static size_t read_stub(const struct stub_code *stub, uint64_t *slot)
{
    const uint8_t *code = stub->bytes;
    size_t at = stub->size >= 4 && little_endian_word(code) == 0xd503245f ? 4 : 0;
    if (stub->size - at < 8)
        return 0;
    uint32_t adrp = little_endian_word(code + at);
    uint32_t ldr = little_endian_word(code + at + 4);
    if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211)
        return 0;
    const uint64_t sign = 1U << 20;
    uint64_t pages = (((((adrp >> 5) & 0x7ffff) << 2) | ((adrp >> 29) & 3)) ^ sign) - sign;
    *slot = ((((stub->address + at) >> 12) + pages) << 12) + (uint64_t)((ldr >> 10) & 0xfff) * 8;
    return at + 8;
}

const struct arch_linkage linkage_aarch64 = {
    .branch_target = branch_target,
    .signal_returns = {{4, {0x68, 0x11, 0x80, 0xd2}}, {4, {0x68, 0x11, 0x80, 0x52}}},
    .read_stub = read_stub,
    .stub_alignment = 4,
    .indirect_relocation = R_AARCH64_IRELATIVE,
};

#define AARCH64_SAVED(operation)                                                                   \
    ".irp n, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30\n" operation                       \
    " x\\n, [sp, 4096 + 8 * \\n]\n.endr\n"                                                         \
    ".irp n, 8, 9, 10, 11, 12, 13, 14, 15\n" operation " d\\n, [sp, 4096 + 8 * \\n]\n.endr\n"

const struct arch_harness harness_of_aarch64 = {
    .macro = "__aarch64__",
    .baseline = "-march=armv8-a",
    .vector_header = "arm_neon.h",
    .vector_words = "[0-9]x[0-9]+_t\\b|\\bv\\w+_[fsup](8|16|32|64)\\b",
    .definitions = "#define takt_vector_operand \"w\"\n"
                   "volatile unsigned long takt_left;\n"
                   "#define takt_real_bytes 16\n"
                   "#define takt_vector_bytes 16\n",
    .register_loop = "subs %0, %0, 1\\n b.ne %l[takt_top]",
    /* For an operand in memory, clang would compute the address among the snippet's code. */
    .memory_loop = "adrp x16, takt_left\\n ldr x17, [x16, :lo12:takt_left]\\n subs x17, x17, 1\\n "
                   "str x17, [x16, :lo12:takt_left]\\n b.ne %l[takt_top]",
    .memory_start = "takt_left = takt_iterations;",
    .memory_operands = "",
    .loop_clobbers = ", \"x16\", \"x17\"",
    .counter = "x28",
    /* clang-format off */
    .entry = "sub sp, sp, 8192\n"
             AARCH64_SAVED("str")
             "str x0, [sp, 4096]\n"
             "adrp x0, takt_middle\n"
             ".irp n, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, "
             "22, 23, 24, 25, 26, 27, 28, 29, 30\n mov x\\n, x0\n.endr\n",
    /* clang-format on */
    /* No register is free, so the count borrows the one that a block is least likely to use. */
    .loop = "str x30, [sp, 4104]\n"
            "ldr x30, [sp, 4096]\n subs x30, x30, 1\n str x30, [sp, 4096]\n"
            "ldr x30, [sp, 4104]\n"
            "b.ne takt_top\n",
    .exit = AARCH64_SAVED("ldr") "add sp, sp, 8192\n ret\n",
};
