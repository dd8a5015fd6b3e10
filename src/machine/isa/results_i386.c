#include "machine/isa/result.h"

#define EXIT "mov $1, %eax; mov $0, %ebx; int $0x80"

const struct arch_results results_i386 = {
    .describe = results_describe_x86,
    .reads_clock = results_x86_reads_clock,
    .unreadable = "x87, MMX and (on a QEMU that hides its CPU state) 256-bit",
    .integers = {.listed = {"eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi"}},
    .vectors = {.prefixes = {"xmm"}},
    .state_bytes = 4096,
    .probe = "mov $" RESULT_MARK_LOW_TEXT ", %eax; lea 1(%eax), %ecx;"
             "lea 2(%eax), %edx; movd %edx, %xmm0; lea 3(%eax), %edx; movd %edx, %xmm1;"
             "mov $0, %edx; nop;" EXIT,
    .self_test = "mov $6, %eax; imul $7, %eax, %edi; add $1, %edi; movd %edi, %xmm2;"
                 "mov $0, %edi; pshufd $0x44, %xmm2, %xmm7; paddq %xmm7, %xmm7;"
                 "push $5; shll $4, (%esp);" EXIT,
    .self_test_results = "2a 2b 2b000000000000002b 560000000000000056 50 ",
};
