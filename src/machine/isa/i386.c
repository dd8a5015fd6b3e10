/* 32-bit x86, timed on the CPUs that are described for x86-64. */
#include "machine/isa/x86.h"

#include <elf.h>
#include <string.h>

static void interpret(const struct raw_instruction *raw, struct instruction *instruction)
{
    x86_interpret(raw, 4, instruction);
    /* A call of the next instruction only finds its address, and never returns. */
    if (instruction->flow == FLOW_CALL && raw->operands[0].immediate == 0)
        instruction->flow = FLOW_JUMP;
}

static uint64_t branch_target(const uint8_t *bytes, unsigned size, uint64_t end)
{
    return (uint32_t)x86_branch_target(bytes, size, end);
}

/* [endbr32] jmp *slot, or jmp *offset(%ebx) */
static size_t read_stub(const struct stub_code *stub, uint64_t *slot)
{
    enum {
        ABSOLUTE = 0x25,
        FROM_EBX = 0xa3
    };
    size_t at = stub->size >= 4 && memcmp(stub->bytes, "\xf3\x0f\x1e\xfb", 4) == 0 ? 4 : 0;
    const uint8_t *jump = stub->bytes + at;
    if (stub->size - at < 6 || jump[0] != 0xff || (jump[1] != ABSOLUTE && jump[1] != FROM_EBX))
        return 0;
    *slot = (uint32_t)(little_endian_word(jump + 2) + (jump[1] == FROM_EBX ? stub->got : 0));
    return at + 6;
}

static const struct arch_linkage linkage = {
    .branch_target = branch_target,
    .signal_returns = {{6, {0x58, 0xb8, 119}}, {5, {0xb8, 173}}},
    .read_stub = read_stub,
    .stub_alignment = 8,
    .indirect_relocation = R_386_IRELATIVE,
};

static const struct arch_harness harness = {
    .macro = "__i386__",
    .baseline = "-march=i686",
    .vector_header = "x86intrin.h",
    .vector_words = "\\b(_mm|__m[0-9]|__rdtsc|_(pext|pdep|[lt]zcnt|bzhi|mulx|addcarry|popcnt))",
    /* Inline assembly cannot leave the choice of an x87 register to the compiler. */
    .definitions = "#ifdef __SSE2_MATH__\n#define takt_real_bytes 8\n"
                   "#else\n#define takt_real_bytes 0\n#endif\n"
                   "#ifdef __SSE2__\n#define takt_vector_operand \"x\"\n"
                   "#else\n#define takt_vector_operand \"m\"\n#endif\n"
                   "#if defined __AVX__\n#define takt_vector_bytes 32\n"
                   "#elif defined __SSE2__\n#define takt_vector_bytes 16\n"
                   "#else\n#define takt_vector_bytes 0\n#endif\n",
    .register_loop = "dec %0\\n jnz %l[takt_top]",
    .memory_loop = "dec{l|} %0\\n jnz %l[takt_top]",
    .memory_start = "",
    .memory_operands = "\"m\"(takt_iterations)",
    .loop_clobbers = "",
    .counter = "edi",
    .entry = "mov 4(%esp), %eax\n"
             ".irp r, ebx, ebp, esi, edi\n push %\\r\n.endr\n"
             "sub $4108, %esp\n"
             "mov %eax, 4096(%esp)\n"
             "call 1f\n1: pop %eax\n add $takt_middle - 1b, %eax\n"
             ".irp r, ebx, ecx, edx, esi, edi, ebp\n mov %eax, %\\r\n.endr\n",
    .loop = "decl 4096(%esp)\n jnz takt_top\n",
    .exit = "cld\n add $4108, %esp\n"
            ".irp r, edi, esi, ebp, ebx\n pop %\\r\n.endr\n"
            "ret\n",
};

extern const struct arch_results results_i386;

const struct arch arch_i386 = {
    .name = "i386",
    .elf_machine = EM_386,
    .word_bytes = 4,
    .llvm = {.triple = "i686-unknown-linux-gnu", .plain_model = "sandybridge"},
    .qemu = "qemu-i386",
    .gnu_triple = "i686-linux-gnu",
    .debian_name = "i386",
    .default_cpu = "sapphirerapids",
    .cpus_of = &arch_x86_64,
    .syscalls = {.mmap = 192, .munmap = 91, .mremap = 163, .execve = 11, .execveat = 358},
    .samples = {.load = "MOV32rm",
                .store = "MOV32mr",
                .vector_load = "MOVAPSrm",
                .add = "ADD32rr",
                .vector_add = "PADDDrr",
                .branch = "JCC_1"},
    .results = &results_i386,
    .linkage = &linkage,
    .harness = &harness,
    .name_register = x86_name_register,
    .interpret = interpret,
};
