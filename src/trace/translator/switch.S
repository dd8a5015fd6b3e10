/* Swaps the runtime's registers for the program's, and back. */
#include "trace/translator/exchange.h"

#define AT(field) [rip + exchange + EXCHANGE_##field]
#define PLAIN_FLAGS 0x202

    .intel_syntax noprefix
    .text
    .globl switch_enter, switch_leave, switch_leave_for_indirect
    .hidden switch_enter, switch_leave, switch_leave_for_indirect

switch_enter:
    .irp name, rbx, rbp, r12, r13, r14, r15
    push \name
    .endr
    mov AT(HOST_STACK), rsp
    mov AT(STATE), rdi
    mov AT(TARGET), rsi
    mov eax, STATE_COMPONENTS
    xor edx, edx
    xrstor64 [rdi + STATE_XSAVE]
    push qword ptr [rdi + STATE_RFLAGS]
    popfq
    mov rax, rdi
    .set place, 8
    .irp name, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
    mov \name, [rax + place]
    .set place, place + 8
    .endr
    mov rax, [rax]
    jmp qword ptr AT(TARGET)

switch_leave_for_indirect:
    mov dword ptr AT(EXIT), EXIT_INDIRECT
    mov rcx, AT(RCX)

switch_leave:
    mov [rip + guest_rax], rax
    mov rax, AT(STATE)
    .set place, 8
    .irp name, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
    mov [rax + place], \name
    .set place, place + 8
    .endr
    mov rdi, rax
    mov rax, [rip + guest_rax]
    mov [rdi], rax
    mov rsp, AT(HOST_STACK)
    pushfq
    pop qword ptr [rdi + STATE_RFLAGS]
    push PLAIN_FLAGS
    popfq
    mov eax, STATE_COMPONENTS
    xor edx, edx
    xsave64 [rdi + STATE_XSAVE]
    ldmxcsr [rip + plain_mxcsr] /* the program may have unmasked exceptions */
    .irp name, r15, r14, r13, r12, rbp, rbx
    pop \name
    .endr
    ret

    .section .rodata
    .balign 4
plain_mxcsr:
    .long 0x1f80

    .bss
    .balign 8
guest_rax:
    .zero 8

    .section .note.GNU-stack, "", @progbits
