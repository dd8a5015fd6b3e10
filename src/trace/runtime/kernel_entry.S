/* The instructions that a signal's handler must recognise. See kernel.c. */
#include <asm/unistd.h>

    .intel_syntax noprefix
    .text
    .irp name, entry_call, entry_checks, entry_syscall, entry_returns, entry_copy, entry_copies, \
               entry_copy_fails, entry_sigreturn
    .globl \name
    .hidden \name
    .endr

/* int64_t entry_call(int64_t number, const uint64_t arguments[6], const bool *gives_up) */
entry_call:
    mov rax, rdi
    mov r11, rsi
    mov rcx, rdx
    .set place, 0
    .irp name, rdi, rsi, rdx, r10, r8, r9
    mov \name, [r11 + place]
    .set place, place + 8
    .endr
entry_checks:
    cmp byte ptr [rcx], 0
    jne 1f
entry_syscall:
    syscall
entry_returns:
    ret
1:  mov rax, -512
    ret

/* bool entry_copy(void *to, const void *from, size_t bytes) */
entry_copy:
    mov rcx, rdx
entry_copies:
    rep movsb
    mov eax, 1
    ret
entry_copy_fails:
    xor eax, eax
    ret

entry_sigreturn:
    mov eax, __NR_rt_sigreturn
    syscall

    .section .note.GNU-stack, "", @progbits
