#include "host/measure/harness_arch.h"

#ifdef __x86_64__

#include <string.h>

/* Beyond the stack, at an offset in its page that loads through the registers seldom share. */
#define ITERATIONS_LEFT 0x7e80f80

/* rdx gets the lowest pointer, so that a division does not overflow. */
/* clang-format off */
__asm__(
    ".pushsection .bss\n"
    ".balign 8\n"
    "saved_stack: .zero 8\n"
    "loop_start: .zero 8\n"
    ".section .rodata\n"
    ".balign 16\n"
    "ones: .double 1, 1\n"
    "no_denormals: .long 0x9fc0\n"
    ".text\n"
    "harness_start:\n"
    "  .irp r, rbx, rbp, r12, r13, r14, r15\n push %\\r\n .endr\n"
    "  pushfq\n"
    "  sub $8, %rsp\n"
    "  stmxcsr (%rsp)\n"
    "  fnstcw 4(%rsp)\n"
    "  mov %rsp, saved_stack(%rip)\n"
    "  mov %rdi, loop_start(%rip)\n"
    "  mov %rsi, " SPELT_OUT(ITERATIONS_LEFT) "\n"
    "  ldmxcsr no_denormals(%rip)\n"
    "  .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
    "    movaps ones(%rip), %xmm\\n\n"
    "  .endr\n"
    "  .set .Lpointer, " SPELT_OUT(ARENA_POINTER) "\n"
    "  .irp r, edx, eax, ecx, ebx, ebp, esi, edi, r8d, r9d, r10d, r11d, r12d, r13d, r14d, r15d\n"
    "    .set .Lpointer, .Lpointer + 256\n"
    "    mov $.Lpointer, %\\r\n"
    "  .endr\n"
    "  mov $" SPELT_OUT(ARENA_STACK) ", %esp\n"
    "  jmp *loop_start(%rip)\n"
    "harness_leave:\n"
    "  mov saved_stack(%rip), %rsp\n"
    "  fninit\n"
    "  fldcw 4(%rsp)\n"
    "  ldmxcsr (%rsp)\n"
    "  add $8, %rsp\n"
    "  popfq\n"
    "  .irp r, r15, r14, r13, r12, rbp, rbx\n pop %\\r\n .endr\n"
    "  ret\n"
    ".globl harness_start, harness_leave\n"
    ".hidden harness_start, harness_leave\n"
    ".popsection");
/* clang-format on */

void harness_start(const uint8_t *start, uint64_t iterations);
void harness_leave(void);

void harness_enter(const uint8_t *start, uint64_t iterations)
{
    harness_start(start, iterations);
    /* Upper halves that are left in use slow down the next candidate's SSE code. */
    if (__builtin_cpu_supports("avx"))
        __asm__ volatile("vzeroupper");
}

uint8_t *harness_open_loop(uint8_t *start)
{
    return start;
}

static uint8_t *put(uint8_t *at, const char *opcode, uint32_t operand)
{
    at = mempcpy(at, opcode, strlen(opcode));
    return mempcpy(at, &operand, sizeof operand);
}

/* The counter is in memory, as no register is safe. DEC leaves a chain of carries whole. */
void harness_close_loop(const uint8_t *start, uint8_t *end)
{
    uint64_t leave = (uintptr_t)harness_leave;
    end = put(end, "\xbc", ARENA_STACK);                       /* mov $ARENA_STACK, %esp */
    end = put(end, "\x48\xff\x0c\x25", ITERATIONS_LEFT);       /* decq ITERATIONS_LEFT */
    end = put(end, "\x0f\x85", (uint32_t)(start - (end + 6))); /* jnz start */
    end = put(end, "\xff\x25", 0);                             /* jmp *0(%rip) */
    memcpy(end, &leave, sizeof leave);
}

#endif
