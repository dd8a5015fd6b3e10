/* Two threads hand a flag to and fro 100 times, each waiting for it in the way that is named. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum {
    ROUNDS = 100
};

static volatile int flag;
static const char *way;

static void await(int wanted)
{
#if defined(__aarch64__)
    int seen, failed;
    if (!strcmp(way, "exclusive")) {
        /* A switch at either hint clears the monitor, and so fails the store. */
        __asm__ volatile("1: wfe; ldaxr %w0, [%2]; cmp %w0, %w3; b.ne 1b;"
                         "yield; b 2f; 2: stxr %w1, %w0, [%2]; cbnz %w1, 1b"
                         : "=&r"(seen), "=&r"(failed)
                         : "r"(&flag), "r"(wanted)
                         : "cc", "memory");
        return;
    }
    while (!strcmp(way, "isb") && flag != wanted)
        __asm__ volatile("isb");
#endif
    if (!strcmp(way, "swap"))
        while (!__sync_bool_compare_and_swap(&flag, wanted, wanted))
            continue;
    if (!strcmp(way, "bit"))
        while ((flag ^ wanted) & 1)
            continue;
    if (!strcmp(way, "plain"))
        while (flag != wanted)
            continue;
    while (flag != wanted) {
#if defined(__x86_64__) || defined(__i386__)
        __asm__ volatile("pause");
#elif defined(__riscv)
        __asm__ volatile(".4byte 0x0100000f");
#elif defined(__powerpc__)
        __asm__ volatile("or 27, 27, 27");
#elif defined(__aarch64__) || defined(__arm__)
        __asm__ volatile("yield");
#endif
    }
}

static void *play(void *is_second)
{
    for (int next = is_second != NULL; next < 2 * ROUNDS; next += 2) {
        await(next);
        flag = next + 1;
    }
    return NULL;
}

int main(int argc, char **argv)
{
    way = argv[argc - 1];
    pthread_t other;
    pthread_create(&other, NULL, play, &other);
    play(NULL);
    pthread_join(other, NULL);
    printf("%d\n", flag);
}
