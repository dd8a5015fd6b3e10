/* Prints what a thread reads of its AArch64 core, then copies a block some number of times. */
#include <gnu/libc-version.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

static void *describe(void *unused)
{
    unsigned long zeroing, identity, second = getauxval(AT_HWCAP2);
    __asm__("mrs %0, dczid_el0; mrs %1, midr_el1" : "=r"(zeroing), "=r"(identity));
    printf("zva=%d part=%lx mte=%lu mops=%lu glibc=%s\n", 4 << (zeroing & 15),
           identity >> 4 & 0xfff, second >> 18 & 1, second >> 43 & 1, gnu_get_libc_version());
    return unused;
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        pthread_t thread;
        pthread_create(&thread, NULL, describe, NULL);
        return pthread_join(thread, NULL);
    }
    size_t bytes = strtoul(argv[1], NULL, 10);
    char *source = calloc(2, bytes);
    for (long left = strtol(argv[2], NULL, 10); left > 0; left--) {
        memcpy(source + bytes, source, bytes);
        __asm__ volatile("" : : "r"(source) : "memory");
    }
    return 0;
}
