/* Makes the mistake that its argument names, beside a second thread, for a sanitizer to find. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pthread_barrier_t barrier;
static volatile int shared;

/* Only this thread's stack and registers point to its block, which is thus no leak. */
static void *hold_block(void *unused)
{
    char *volatile block = malloc(77);
    pthread_barrier_wait(&barrier);
    shared = 1;
    pause();
    free(block);
    return unused;
}

int main(int argc, char **argv)
{
    const char *mistake = argc > 1 ? argv[1] : "";
    pthread_t thread;
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_create(&thread, NULL, hold_block, NULL);
    pthread_barrier_wait(&barrier);
    while (strcmp(mistake, "race") == 0 && !shared)
        usleep(1000);
    for (int i = 0; i < 4; i++) {
        volatile char *volatile block = malloc(10);
        block[strcmp(mistake, "overflow") == 0 ? 10 : 9] = 1;
        if (strcmp(mistake, "leak") != 0)
            free((void *)block);
        block = NULL;
    }
    puts("done");
    return fflush(stdout);
}
