#include "host/measure/harness_arch.h"

#ifdef __aarch64__

#include <string.h>

/* clang-format off */
__asm__(
    ".pushsection .bss\n"
    ".balign 8\n"
    "saved_stack: .zero 8\n"
    ".text\n"
    ".balign 4\n"
    "harness_enter:\n"
    "  sub sp, sp, 176\n"
    "  .irp n, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30\n"
    "    str x\\n, [sp, (\\n - 18) * 8]\n"
    "  .endr\n"
    "  .irp n, 8, 9, 10, 11, 12, 13, 14, 15\n str d\\n, [sp, (\\n + 5) * 8]\n .endr\n"
    "  mrs x2, fpcr\n"
    "  str x2, [sp, 168]\n"
    "  orr x2, x2, 1 << 24\n"
    "  msr fpcr, x2\n"
    "  mov x2, sp\n"
    "  adrp x3, saved_stack\n"
    "  str x2, [x3, :lo12:saved_stack]\n"
    "  ldr x2, =" SPELT_OUT(ARENA_STACK) "\n"
    "  mov sp, x2\n"
    "  str x1, [sp, 32760]\n"
    "  mov x30, x0\n"
    "  .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22,"
    "    23, 24, 25, 26, 27, 28, 29, 30, 31\n"
    "    fmov v\\n\\().2d, 1.0\n"
    "    .if \\n < 31\n"
    "      .if \\n == 30\n str x0, [sp, 32752]\n mov x0, x30\n .endif\n"
    "      ldr x\\n, =" SPELT_OUT(ARENA_POINTER) " + (\\n + 1) * 256\n"
    "    .endif\n"
    "  .endr\n"
    "  br x0\n"
    "  .ltorg\n"
    "harness_leave:\n"
    "  hint 36\n" /* a landing pad, where branch targets are checked */
    "  adrp x3, saved_stack\n"
    "  ldr x2, [x3, :lo12:saved_stack]\n"
    "  mov sp, x2\n"
    "  ldr x2, [sp, 168]\n"
    "  msr fpcr, x2\n"
    "  .irp n, 8, 9, 10, 11, 12, 13, 14, 15\n ldr d\\n, [sp, (\\n + 5) * 8]\n .endr\n"
    "  .irp n, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30\n"
    "    ldr x\\n, [sp, (\\n - 18) * 8]\n"
    "  .endr\n"
    "  add sp, sp, 176\n"
    "  ret\n"
    ".globl harness_enter, harness_leave\n"
    ".hidden harness_enter, harness_leave\n"
    ".popsection");
/* clang-format on */

void harness_leave(void);

uint8_t *harness_open_loop(uint8_t *start)
{
    const uint32_t restore = 0xf97ffbe0; /* ldr x0, [sp, 32752] */
    return mempcpy(start, &restore, sizeof restore);
}

/* No register is safe, so x0 is put aside while it counts. The flags stay as they are. */
void harness_close_loop(const uint8_t *start, uint8_t *end)
{
    uint64_t leave = (uintptr_t)harness_leave;
    uint32_t back = (uint32_t)((start - (end + 20)) / 4) & 0x3ffffff;
    const uint32_t code[] = {
        0xf93ffbe0,        /* str x0, [sp, 32752] */
        0xf97fffe0,        /* ldr x0, [sp, 32760] */
        0xd1000400,        /* sub x0, x0, 1 */
        0xf93fffe0,        /* str x0, [sp, 32760] */
        0xb4000040,        /* cbz x0, . + 8 */
        0x14000000 | back, /* b start */
        0x58000040,        /* ldr x0, . + 8 */
        0xd61f0000,        /* br x0 */
    };
    memcpy(mempcpy(end, code, sizeof code), &leave, sizeof leave);
}

#endif
