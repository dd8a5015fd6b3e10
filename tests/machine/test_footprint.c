#include "machine/llvm/assembler.h"
#include "sim/decode/decoded.h"

#include "scratch.h"

/* From the architectures' manuals: where the access starts from its base, its width, and how far
 * the base then moves. An index register counts as holding 1000. */
struct expectation {
    const char *text;
    int offset;
    unsigned bytes;
    int step;
};

static int offset_of(struct sum sum)
{
    return sum.displacement + (sum.index ? 1000 * sum.scale : 0);
}

static void check(const char *arch_name, const struct expectation *expected)
{
    struct error error;
    const struct arch *arch = arch_named(arch_name);
    struct cpu *cpu = cpu_load(NULL, arch, &error);
    struct decode_cache *decoder = decode_cache_new(cpu, &error);
    struct assembler *assembler = assembler_new(arch, &error);
    unsigned wrong = 0;
    for (; expected->text; expected++) {
        struct assembly code;
        if (!assembler_assemble(assembler, expected->text, &code, &error))
            fail_msg("%s: %s", expected->text, error.message);
        const struct decoded *decoded = decode_cache_first(
            decoder, &(struct code_cursor){.mode = code.mode}, code.bytes, code.size);
        struct footprint footprint = decode_cache_footprint(decoder, decoded);
        struct byte_span span = decoded->instruction.loads ? footprint.load : footprint.store;
        int step = footprint.stepped ? offset_of(footprint.step) : 0;
        if (offset_of(span.start) == expected->offset && span.bytes == expected->bytes &&
            step == expected->step)
            continue;
        print_error("%s (%s): %u bytes at %d, step %d\n", expected->text,
                    decoded->instruction.opcode, span.bytes, offset_of(span.start), step);
        wrong++;
    }
    assembler_free(assembler);
    decode_cache_free(decoder);
    cpu_free(cpu);
    assert_int_equal(wrong, 0);
}

static void x86(void **state)
{
    (void)state;
    check("x86_64", (const struct expectation[]){
                        {"movb %al, 1(%rdi)", 1, 1, 0},
                        {"movzwq 6(%rdi,%rsi,2), %rax", 2006, 2, 0},
                        {"lock addl $1, -4(%rdi)", -4, 4, 0},
                        {"movss 4(%rdi), %xmm0", 4, 4, 0},
                        {"vpmovzxbd (%rdi), %ymm0", 0, 8, 0},
                        {"vextracti128 $1, %ymm0, (%rdi)", 0, 16, 0},
                        {"vmovdqu64 %zmm0, 128(%rdi)", 128, 64, 0},
                        {"vaddps 8(%rdi){1to16}, %zmm0, %zmm0", 8, 4, 0},
                        {"fstpt (%rdi)", 0, 10, 0},
                        {"push %rax", -8, 8, -8},
                        {"pushq 24(%rdi)", 24, 8, -8},
                        {"stosw", 0, 2, 0},
                        {0},
                    });
}

static void aarch64(void **state)
{
    (void)state;
    check("aarch64", (const struct expectation[]){
                         {"strb w0, [x1, 3]", 3, 1, 0},
                         {"ldrsh x0, [x1, 6]", 6, 2, 0},
                         {"ldursb w0, [x1, -1]", -1, 1, 0},
                         {"ldrsw x0, [x1, x2, lsl 2]", 4000, 4, 0},
                         {"ldr x0, [x1, x2]", 1000, 8, 0},
                         {"str s0, [x1, 8]", 8, 4, 0},
                         {"str wzr, [x1], 4", 0, 4, 4},
                         {"stp x0, x1, [sp, -16]!", -16, 16, -16},
                         {"ldpsw x0, x1, [x2, 8]", 8, 8, 0},
                         {"ldp q0, q1, [x2, 32]", 32, 32, 0},
                         {"ldaddalh w0, w1, [x2]", 0, 2, 0},
                         {"stxr w0, x1, [x2]", 0, 8, 0},
                         {"st1 {v0.h}[2], [x1], 2", 0, 2, 2},
                         {"ld2r {v0.4s, v1.4s}, [x1]", 0, 8, 0},
                         {"ld1 {v0.8b, v1.8b, v2.8b}, [x1], x2", 0, 24, 1000},
                         {"st1w {z0.s}, p0, [x1, 2, mul vl]", 32, 16, 0},
                         {"ld1sb {z0.s}, p0/z, [x1, 1, mul vl]", 4, 4, 0},
                         {"ld2d {z0.d, z1.d}, p0/z, [x1, 2, mul vl]", 32, 32, 0},
                         {"ld1h {z0.h}, p0/z, [x1, x2, lsl 1]", 2000, 16, 0},
                         {0},
                     });
}

static void arm(void **state)
{
    (void)state;
    static const struct expectation either_mode[] = {
        {"strb r0, [r1, #3]", 3, 1, 0},
        {"ldrh r0, [r1, #6]", 6, 2, 0},
        {"ldrsb r0, [r1, #-6]", -6, 1, 0},
        {"str r1, [r1, #8]", 8, 4, 0},
        {"str r0, [sp, #8]", 8, 4, 0},
        {"ldr r0, [r1, r2]", 1000, 4, 0},
        {"ldr r0, [r1, r2, lsl #2]", 4000, 4, 0},
        {"strd r2, r3, [r1, #-8]", -8, 8, 0},
        {"ldr r0, [r1], #12", 0, 4, 12},
        {"strh r0, [r1], #-2", 0, 2, -2},
        {"strb r0, [r1, #5]!", 5, 1, 5},
        {"vstr d0, [r1, #-16]", -16, 8, 0},
        {"vldr s1, [r1, #4]", 4, 4, 0},
        {"push {r0, r1, r2}", -12, 12, -12},
        {"pop {r0, r1, r2}", 0, 12, 12},
        {"ldmdb r0, {r1, r2}", -8, 8, 0},
        {"vst1.16 {d0[1]}, [r1]!", 0, 2, 2},
        {"vld1.8 {d0, d1}, [r1]!", 0, 16, 16},
    };
    for (unsigned is_thumb = 0; is_thumb < 2; is_thumb++) {
        struct expectation all[G_N_ELEMENTS(either_mode) + 1] = {0};
        char texts[G_N_ELEMENTS(either_mode)][80];
        for (size_t i = 0; i < G_N_ELEMENTS(either_mode); i++) {
            all[i] = either_mode[i];
            snprintf(texts[i], sizeof texts[i], "%s\n%s", is_thumb ? ".thumb" : ".arm",
                     all[i].text);
            all[i].text = texts[i];
        }
        check("arm", all);
    }
}

static void riscv_and_mips(void **state)
{
    (void)state;
    check("riscv64", (const struct expectation[]){
                         {"sb a0, 1(a1)", 1, 1, 0},
                         {"lhu a0, -2(a1)", -2, 2, 0},
                         {"sw a0, 12(sp)", 12, 4, 0},
                         {"fld fa0, 8(a1)", 8, 8, 0},
                         {"amoadd.w a0, a1, (a2)", 0, 4, 0},
                         {0},
                     });
    check("mips", (const struct expectation[]){
                      {"sb $2, 1($4)", 1, 1, 0},
                      {"lhu $2, -2($4)", -2, 2, 0},
                      {"lwr $2, 7($4)", 4, 4, 0},
                      {"sdc1 $f0, 8($4)", 8, 8, 0},
                      {0},
                  });
}

static void power_and_s390(void **state)
{
    (void)state;
    check("ppc64le", (const struct expectation[]){
                         {"stb 3, 1(4)", 1, 1, 0},
                         {"lwa 3, -8(4)", -8, 4, 0},
                         {"stdu 3, -32(1)", -32, 8, -32},
                         {"lhzux 3, 4, 5", 1000, 2, 1000},
                         {"stfiwx 1, 0, 4", 0, 4, 0},
                         {"lxv 34, 32(4)", 32, 16, 0},
                         {"lxvdsx 34, 0, 4", 0, 8, 0},
                         {0},
                     });
    check("s390x", (const struct expectation[]){
                       {"stc %r1, 1(%r2)", 1, 1, 0},
                       {"lgh %r1, -2(%r2)", -2, 2, 0},
                       {"agf %r1, 4(%r3,%r2)", 1004, 4, 0},
                       {"mvi 3(%r2), 7", 3, 1, 0},
                       {"mvhi 4(%r2), 7", 4, 4, 0},
                       {"stmg %r6, %r8, 48(%r15)", 48, 24, 0},
                       {"mvc 8(256,%r2), 16(%r3)", 16, 256, 0},
                       {"vlef %v0, 4(%r2), 1", 4, 4, 0},
                       {0},
                   });
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(x86),
        cmocka_unit_test(aarch64),
        cmocka_unit_test(arm),
        cmocka_unit_test(riscv_and_mips),
        cmocka_unit_test(power_and_s390),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
