#include "machine/llvm/disassembler.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* `code` is a string literal, which may hold zeros. */
#define EXPECT(disassembler, code, text)                                                           \
    assert_string_equal(                                                                           \
        disassembler_text(disassembler, (const uint8_t *)(code), sizeof(code) - 1, 0x1000), text)

static void x86_64_keeps_prefixes_and_resolves_targets(void **state)
{
    (void)state;
    struct error error;
    struct disassembler *x86 = disassembler_new(arch_named("x86_64"), &error);
    EXPECT(x86, "\x48\x0f\xaf\xc0", "imulq %rax, %rax");
    EXPECT(x86, "\xf0\xff\x07", "lock incl (%rdi)");
    EXPECT(x86, "\xf3\xaa", "rep stosb %al, %es:(%rdi)");
    EXPECT(x86, "\xeb\xfe", "jmp 0x1000");
    EXPECT(x86, "\xe8\x10\x00\x00\x00", "callq 0x1015");
    EXPECT(x86, "\x06", ".byte 0x06");
    EXPECT(x86, "\xe8\x10", ".byte 0xe8, 0x10");
    disassembler_free(x86);
}

static void aarch64_knows_extensions_and_resolves_targets(void **state)
{
    (void)state;
    struct error error;
    struct disassembler *arm = disassembler_new(arch_named("aarch64"), &error);
    EXPECT(arm, "\xc0\x03\x5f\xd6", "ret");
    EXPECT(arm, "\x04\x00\x00\x94", "bl 0x1010");
    EXPECT(arm, "\xe0\xe3\x18\x25", "ptrue p0.b");
    EXPECT(arm, "\xff\xff\xff\xff", ".byte 0xff, 0xff, 0xff, 0xff");
    disassembler_free(arm);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(x86_64_keeps_prefixes_and_resolves_targets),
        cmocka_unit_test(aarch64_knows_extensions_and_resolves_targets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
