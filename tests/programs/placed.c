/* Prints where its memory lies, or with an argument strains the tracer's choice of addresses. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define TEBIBYTE (1L << 40)
#define ANONYMOUS (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)

static char *shown(const char *label, char *memory)
{
    *memory = 1;
    printf("%s %p\n", label, (void *)memory);
    return memory;
}

static char *map(void *hint, size_t bytes)
{
    return mmap(hint, bytes, PROT_READ | PROT_WRITE, ANONYMOUS, -1, 0);
}

static void show(void)
{
    static char data;
    shown("data", &data);
    shown("heap", malloc(100));
    printf("libc %p\n", (void *)stdout);
    munmap(shown("first", map(NULL, 5000)), 5000);
    char *second = shown("second", map(NULL, 2 << 20));
    second = shown("grown", mremap(second, 2 << 20, 3 << 20, MREMAP_MAYMOVE));
    shown("shrunk", mremap(second, 3 << 20, 4096, MREMAP_MAYMOVE));
    shown("hinted", map((void *)0x300000000, 4096));
    shown("last", map(NULL, 4096));
}

/* Several times as much as there are addresses. */
static int churn(void)
{
    for (int i = 0; i < 500; i++) {
        void *room = mmap(NULL, TEBIBYTE, PROT_NONE, ANONYMOUS, -1, 0);
        if (room == MAP_FAILED || munmap(room, TEBIBYTE))
            return 1;
    }
    show();
    return 0;
}

static int fill_heap(void)
{
#ifdef WITH_SBRK
    return sbrk(1 << 28) == (void *)-1;
#else
    for (int i = 0; i < 1000; i++)
        shown("block", malloc(100000));
    return 0;
#endif
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    if (!strcmp(mode, "churn"))
        return churn();
    if (!strcmp(mode, "heap"))
        return fill_heap();
    if (!strcmp(mode, "shadow"))
        return !mmap((void *)0x8fff7000, 2 * TEBIBYTE, PROT_NONE, ANONYMOUS | MAP_FIXED, -1, 0);
    if (!strcmp(mode, "open"))
        return !dlopen(argv[2], RTLD_NOW);
    show();
    if (!strcmp(mode, "hermetic")) {
        shown("taken", map((void *)0x300000000, 4096));
        shown("high", map((void *)0x600000000000, 4096));
        shown("taken", map((void *)0x300000000, 4096));
        shown("stack", argv[0]);
    }
    return 0;
}
