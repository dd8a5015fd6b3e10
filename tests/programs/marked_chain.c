/* Regions of a known cost: each round of chain() is a multiplication that waits for the last.
 * With -DLIBRARY it is a library, which the program opens if it is given its path. */
#include "../../include/takt/regions.h"

#include <dlfcn.h>
#include <unistd.h>

#ifndef ROUNDS
#define ROUNDS 5000000
#endif

static void chain(long rounds)
{
    for (long product = 3; rounds; rounds--)
        __asm__ volatile("imul %0, %0" : "+r"(product));
}

#ifdef LIBRARY

void in_library(void)
{
    TAKT_BEGIN("library");
    chain(ROUNDS);
    TAKT_END();
}

#else

int main(int argc, char **argv)
{
    chain(8L * ROUNDS);
    for (long i = 0; i < ROUNDS / 10; i++) {
        TAKT_BEGIN("hot");
        TAKT_END();
    }
    for (int i = 0; i < 2; i++) {
        TAKT_BEGIN("chain");
        TAKT_BEGIN("nap");
        usleep(ROUNDS / 250);
        TAKT_END();
        chain(ROUNDS);
        TAKT_END();
    }
    if (argc > 1)
        ((void (*)(void))dlsym(dlopen(argv[1], RTLD_NOW), "in_library"))();
    return 0;
}

#endif
