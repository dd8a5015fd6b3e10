/* Faults in the midst of blocks, and prints what each handler sees. Link with -no-pie. */
#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

/* These pages are: open, closed, unmapped, past a file's end, and open. */
#define OPEN "0x10000000"
#define CLOSED "0x10001000"
#define ABSENT "0x10002000"
#define BEYOND "0x10003000"
#define STACK "0x10005000"

/* Each case gives every register a value of its own, and runs 19 instructions before its code. The
 * handler sends it on to `resume`. */
#define CASE(name, code)                                                                           \
    void name(void);                                                                               \
    __asm__(".text; .type " #name ", @function; " #name ": enter_case; " code                      \
            "; inc %rax; inc %rax; hlt; .size " #name ", . - " #name)

__asm__(".macro enter_case; lea 1f(%rip), %rax; jmp save; 1: mov $" STACK ", %esp; .set value, 1\n"
        ".irp r, rax, rcx, rdx, rbx, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15\n"
        "mov $value, %\\r; .set value, value * 3; .endr; cmp %rbx, %rax; .endm\n"
        ".lcomm kept, 8; .text\n"
        "save: .irp r, rbx, rbp, r12, r13, r14, r15; push %\\r; .endr; mov %rsp, kept; jmp *%rax\n"
        "resume: mov kept, %rsp; .irp r, r15, r14, r13, r12, rbp, rbx; pop %\\r; .endr; cld; ret");
void resume(void);

CASE(load, "add " OPEN ", %rdx; adc " ABSENT "(%rbx), %rcx");
CASE(store, "push %rax; mov %rcx, " CLOSED "(, %rax, 8)");
CASE(relative, "add %rax, load(%rip)");
CASE(segment, "mov %gs:8(%rax), %rcx");
CASE(wild, "not %rax; shr %rax; cmp %rax, %rbx; mov (%rax), %rcx");
CASE(misaligned, "movaps " OPEN "+1, %xmm0");
CASE(bus, "mov " BEYOND ", %ah");
CASE(divide, "push $0; divq (%rsp)");
CASE(illegal, "push %rax; ud2");
CASE(undefined, "push %rax; .byte 6");
CASE(breakpoint, "push %rax; int3");
CASE(privileged, "push %rax; cli");
CASE(fetch_absent, "mov $" ABSENT ", %esi; call *%rsi");
CASE(fetch_data, "push $" OPEN "; ret");
CASE(call_push, "mov $" ABSENT ", %esp; call resume");
CASE(indirect_push, "mov $" ABSENT ", %esp; call *%rcx");
CASE(indirect_load, "call *" CLOSED "(%rax)");
CASE(return_pop, "mov $" CLOSED ", %esp; ret");
CASE(overflow, "1: push %rax; call 1b");
CASE(copy, "mov $" OPEN ", %esi; mov $" CLOSED "-8, %edi; mov $9, %ecx; rep movsq");
CASE(state, "mov $3, %eax; mov $0, %edx; xrstor " CLOSED);
CASE(gather, "vpcmpeqd %xmm1, %xmm1, %xmm1; vpsrlq $63, %xmm1, %xmm2; vpslldq $8, %xmm2, %xmm2;"
             "vpgatherqq %xmm1, " CLOSED "-8(, %xmm2, 8), %xmm0");

static const char *current;

static void report(int number, siginfo_t *info, void *data)
{
    greg_t *registers = ((ucontext_t *)data)->uc_mcontext.gregs;
    printf("%s: signal %d, code %d, at %p;", current, number, info->si_code, info->si_addr);
    for (int i = 0; i <= REG_TRAPNO; i++)
        printf(" %llx", registers[i]);
    printf("\n");
    registers[REG_RIP] = (greg_t)resume;
}

static void recurse(volatile char *outer)
{
    volatile char frame[1000];
    frame[0] = *outer;
    if (!frame[0])
        recurse(frame);
    frame[1] = 0;
}

static void leave(int number)
{
    printf("stack overflow: signal %d\n", number);
    exit(0);
}

#define RUN(name) (current = #name, name())

int main(void)
{
    static char stack[1 << 16];
    char *pages = (char *)strtoul(OPEN, NULL, 0);
    if (mmap(pages, 5 << 12, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
             0) != pages)
        return 1;
    memset(pages, 0, 5 << 12);
    mprotect(pages + (1 << 12), 1 << 12, PROT_NONE);
    munmap(pages + (2 << 12), 1 << 12);
    if (mmap(pages + (3 << 12), 1 << 12, PROT_READ, MAP_SHARED | MAP_FIXED, memfd_create("", 0),
             0) == MAP_FAILED)
        return 1;
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    struct sigaction action = {.sa_sigaction = report, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (int number = SIGILL; number <= SIGSEGV; number++)
        sigaction(number, &action, NULL);

    RUN(load), RUN(store), RUN(relative), RUN(segment), RUN(wild), RUN(misaligned), RUN(bus);
    RUN(divide), RUN(illegal), RUN(undefined), RUN(breakpoint), RUN(privileged);
    RUN(fetch_absent), RUN(fetch_data), RUN(call_push), RUN(indirect_push), RUN(indirect_load);
    RUN(return_pop), RUN(overflow), RUN(copy), RUN(state), RUN(gather);

    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = leave, .sa_flags = SA_ONSTACK}, NULL);
    recurse(stack);
}
