/* Prints every leaf of CPUID that a program might read, and some past the end of each range. */
#include <cpuid.h>
#include <elf.h>
#include <stdio.h>

int main(int argc, char **argv, char **environment)
{
    (void)argc, (void)argv;
    unsigned a, b, c, d;
    for (unsigned range = 0; range < 4; range++) {
        for (unsigned leaf = range << 30; leaf < (range << 30) + 0x28; leaf++) {
            for (unsigned subleaf = 0; subleaf < 10; subleaf++) {
                __cpuid_count(leaf, subleaf, a, b, c, d);
                if (a | b | c | d)
                    printf("%x.%x %x %x %x %x\n", leaf, subleaf, a, b, c, d);
            }
        }
    }
    __cpuid(1, a, b, c, d);
    if (c & bit_OSXSAVE) {
        __asm__("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
        printf("xcr0 %x\n", a);
    }
    /* getauxval would give glibc's own idea of AT_HWCAP. */
    while (*environment++)
        continue;
    for (const Elf64_auxv_t *entry = (void *)environment; entry->a_type != AT_NULL; entry++)
        if (entry->a_type == AT_HWCAP)
            printf("hwcap %lx\n", entry->a_un.a_val);
}
