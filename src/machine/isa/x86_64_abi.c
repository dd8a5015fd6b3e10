#include "machine/isa/x86.h"

#include <elf.h>
#include <string.h>

uint64_t x86_branch_target(const uint8_t *bytes, unsigned size, uint64_t end)
{
    return end + (size >= 5 ? signed_field(little_endian_word(bytes + size - 4), 0, 32)
                            : signed_field(bytes[size - 1], 0, 8));
}

/* [endbr64] [bnd] jmp *slot(%rip) */
static size_t read_stub(const struct stub_code *stub, uint64_t *slot)
{
    const uint8_t *code = stub->bytes;
    size_t at = stub->size >= 4 && memcmp(code, "\xf3\x0f\x1e\xfa", 4) == 0 ? 4 : 0;
    if (at < stub->size && code[at] == 0xf2)
        at++;
    if (stub->size - at < 6 || code[at] != 0xff || code[at + 1] != 0x25)
        return 0;
    *slot = stub->address + at + 6 + (uint64_t)(int32_t)little_endian_word(code + at + 2);
    return at + 6;
}

const struct arch_linkage linkage_x86_64 = {
    .branch_target = x86_branch_target,
    .signal_returns = {{7, {0x48, 0xc7, 0xc0, 0x0f}}, {5, {0xb8, 0x0f}}},
    .read_stub = read_stub,
    .stub_alignment = 8,
    .indirect_relocation = R_X86_64_IRELATIVE,
};

/* The entry leaves 4 KiB above the stack pointer for the block to use. */
const struct arch_harness harness_of_x86_64 = {
    .macro = "__x86_64__",
    .baseline = "-march=x86-64",
    .vector_header = "x86intrin.h",
    .vector_words = "\\b(_mm|__m[0-9]|__rdtsc|_(pext|pdep|[lt]zcnt|bzhi|mulx|addcarry|popcnt))",
    .definitions = "#define takt_vector_operand \"v\"\n"
                   "#define takt_real_bytes 8\n"
                   "#if defined __AVX512F__\n#define takt_vector_bytes 64\n"
                   "#elif defined __AVX__\n#define takt_vector_bytes 32\n"
                   "#else\n#define takt_vector_bytes 16\n#endif\n",
    .register_loop = "dec %0\\n jnz %l[takt_top]",
    .memory_loop = "dec{q|} %0\\n jnz %l[takt_top]",
    .memory_start = "",
    .memory_operands = "\"m\"(takt_iterations)",
    .loop_clobbers = "",
    .counter = "r15",
    .entry = ".irp r, rbx, rbp, r12, r13, r14, r15\n push %\\r\n.endr\n"
             "sub $4120, %rsp\n"
             "mov %rdi, 4096(%rsp)\n"
             "stmxcsr 4104(%rsp)\n"
             "fnstcw 4108(%rsp)\n"
             ".irp r, rax, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12, r13, r14, r15\n"
             "lea takt_middle(%rip), %\\r\n.endr\n"
             ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
             "xorps %xmm\\n, %xmm\\n\n.endr\n",
    .loop = "decq 4096(%rsp)\n jnz takt_top\n",
    .exit = "cld\n emms\n"
            "ldmxcsr 4104(%rsp)\n"
            "fldcw 4108(%rsp)\n"
            "add $4120, %rsp\n"
            ".irp r, r15, r14, r13, r12, rbp, rbx\n pop %\\r\n.endr\n"
            "ret\n",
};
