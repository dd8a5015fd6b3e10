/* Marked regions. spin(n) runs a loop of n rounds; an argument picks a way to misuse the marks. */
#include "../../include/takt/regions.h"

#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

__attribute__((noinline)) void spin(int rounds)
{
#pragma GCC unroll 1
    while (rounds--)
        __asm__ volatile("");
}

__attribute__((noinline)) void descend(int depth)
{
    TAKT_BEGIN("recursive");
    spin(100);
    if (depth)
        descend(depth - 1);
    TAKT_END();
}

void *work(void *unused)
{
    TAKT_BEGIN("work");
    spin(5000);
    TAKT_END();
    return unused;
}

void never_called(void)
{
    TAKT_BEGIN("dropped");
    spin(1);
    TAKT_END();
}

static void work_in_parallel(void)
{
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    if (fork() == 0) {
        work(NULL);
        _exit(0);
    }
    wait(NULL);
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    TAKT_BEGIN("outer");
    for (int i = 0; i < 3; i++) {
        TAKT_BEGIN("100% {\"in\"} $1");
        spin(1000);
        TAKT_END();
    }
    descend(4);
    TAKT_END();
    TAKT_BEGIN("empty");
    TAKT_END();
    work(NULL);
    if (strcmp(mode, "parallel") == 0)
        work_in_parallel();
    if (strcmp(mode, "unbalanced") == 0) {
        TAKT_END();
        TAKT_BEGIN("open");
    }
    return 0;
}
