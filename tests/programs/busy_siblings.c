/* Beside threads that compute, pause and wait for a pipe, one forks, and then execs. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static char *program;
static int first[2], second[2];

static void *compute(void *unused)
{
    (void)unused;
    for (volatile long i = 0;; i++)
        continue;
}

static void on_signal(int number)
{
    (void)number;
}

static void *rest(void *unused)
{
    (void)unused;
    return (void *)(long)pause();
}

static void *forward(void *unused)
{
    (void)unused;
    return (void *)splice(first[0], NULL, second[1], NULL, 1, 0);
}

static long result_of(pthread_t thread)
{
    void *result;
    pthread_join(thread, &result);
    return (long)result;
}

static void *act(void *unused)
{
    (void)unused;
    pthread_t resting, forwarding;
    pthread_create(&resting, NULL, rest, NULL);
    pthread_create(&forwarding, NULL, forward, NULL);
    int status;
    if (fork() == 0) {
        pthread_t own;
        pthread_create(&own, NULL, compute, NULL);
        usleep(100);
        _exit(7);
    }
    wait(&status);
    while (pthread_tryjoin_np(resting, NULL) != 0) {
        pthread_kill(resting, SIGUSR1);
        usleep(100);
    }
    long written = write(first[1], "", 1);
    dprintf(1, "%d %ld %ld ", WEXITSTATUS(status), written, result_of(forwarding));
    execl(program, program, "again", NULL);
    return NULL;
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return puts(argv[1]) < 0;
    program = argv[0];
    signal(SIGUSR1, on_signal);
    if (pipe(first) != 0 || pipe(second) != 0)
        return 1;
    pthread_t thread;
    pthread_create(&thread, NULL, act, NULL);
    compute(NULL);
}
