/* teamwork WAY [N]: threads and processes that share units of work in known patterns. */
#define _GNU_SOURCE
#include "../../include/takt/regions.h"

#include <netinet/in.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#define NAMED __attribute__((noinline))

enum {
    UNIT = 100000,
    MAX_THREADS = 8,
    CHUNK = 64 << 10,
};

static long count;
static sem_t signals[MAX_THREADS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t barrier;
static atomic_bool is_done;
static char buffer[CHUNK];

/* Each unit is one chain of 4 * UNIT multiplications. */
NAMED void work(long units)
{
    unsigned long x = 3;
    for (long i = 0; i < units * UNIT; i++) {
        x *= x, x *= x, x *= x, x *= x;
        __asm__ volatile("" : "+r"(x));
    }
}

static pthread_t start(void *(*function)(void *), long argument)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, function, (void *)argument))
        exit(1);
    return thread;
}

static void run_threads(void *(*function)(void *))
{
    pthread_t threads[MAX_THREADS];
    for (long i = 0; i < count; i++)
        threads[i] = start(function, i);
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void *share(void *unused)
{
    work(8 / count);
    return unused;
}

static void *relay(void *argument)
{
    long own = (long)argument;
    for (int round = 0; round < 2; round++) {
        sem_wait(&signals[own]);
        work(1);
        sem_post(&signals[(own + 1) % count]);
    }
    return NULL;
}

static void *hold_lock(void *unused)
{
    work(1);
    pthread_mutex_lock(&lock);
    work(1);
    pthread_mutex_unlock(&lock);
    return unused;
}

static void *take_phases(void *argument)
{
    for (long phase = 0; phase < count; phase++) {
        work(phase == (long)argument ? 2 : 1);
        pthread_barrier_wait(&barrier);
    }
    return NULL;
}

static void *sleep_often(void *times)
{
    for (long i = 0; i < (long)times; i++)
        usleep(1000 * count / (long)times);
    return NULL;
}

static void *tick(void *unused)
{
    while (!is_done) {
        usleep(100);
        pthread_mutex_lock(&lock);
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

static void *work_and_say(void *units)
{
    work((long)units);
    is_done = true;
    return NULL;
}

static void *serve(void *unused)
{
    for (;;) {
        sem_wait(&signals[0]);
        work(2);
        sem_post(&signals[1]);
    }
    return unused;
}

NAMED void *delegate(void *unused)
{
    pthread_join(start(work_and_say, 2), NULL);
    return unused;
}

NAMED void selected(const char *way)
{
    TAKT_BEGIN("marked");
    if (!strcmp(way, "nested")) {
        pthread_join(start(delegate, 0), NULL);
    } else if (!strcmp(way, "pool")) {
        sem_post(&signals[0]);
        sem_wait(&signals[1]);
    }
    work(1);
    pthread_mutex_lock(&lock);
    pthread_mutex_unlock(&lock);
    TAKT_END();
}

static void move_chunk(int descriptor, int is_writer)
{
    for (ssize_t left = CHUNK, moved; left; left -= moved)
        if ((moved =
                 is_writer ? write(descriptor, buffer, left) : read(descriptor, buffer, left)) <= 0)
            exit(1);
}

static void connect_ends(const char *way, int ends[2])
{
    if (!strcmp(way, "pair")) {
        socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
        return;
    }
    struct sockaddr_storage name = {.ss_family = strcmp(way, "tcp") ? AF_UNIX : AF_INET};
    socklen_t size = sizeof name.ss_family; /* so the kernel picks a name */
    if (name.ss_family == AF_INET) {
        ((struct sockaddr_in *)&name)->sin_addr.s_addr = htonl(INADDR_LOOPBACK);
        size = sizeof(struct sockaddr_in);
    }
    int listener = socket(name.ss_family, SOCK_STREAM, 0);
    ends[1] = socket(name.ss_family, SOCK_STREAM, 0);
    if (listener < 0 || ends[1] < 0 || bind(listener, (struct sockaddr *)&name, size) ||
        listen(listener, 1) ||
        getsockname(listener, (struct sockaddr *)&name, (size = sizeof name, &size)) ||
        connect(ends[1], (struct sockaddr *)&name, size))
        exit(1);
    ends[0] = accept(listener, NULL, NULL);
}

/* The child works, sends the result, and the parent works on it. */
static void pass_on(const char *way)
{
    int ends[2];
    connect_ends(way, ends);
    if (!fork()) {
        work(2);
        _exit(write(ends[1], "x", 1) != 1);
    }
    if (read(ends[0], buffer, 1) == 1)
        work(2);
}

int main(int argument_count, char **arguments)
{
    const char *way = arguments[1];
    count = argument_count > 2 ? strtol(arguments[2], NULL, 10) : 0;
    for (int i = 0; i < MAX_THREADS; i++)
        sem_init(&signals[i], 0, 0);
    if (!strcmp(way, "work")) {
        work(count);
    } else if (!strcmp(way, "split")) {
        run_threads(share);
    } else if (!strcmp(way, "relay")) {
        sem_post(&signals[0]);
        run_threads(relay);
    } else if (!strcmp(way, "lock")) {
        run_threads(hold_lock);
    } else if (!strcmp(way, "phases")) {
        pthread_barrier_init(&barrier, NULL, count);
        run_threads(take_phases);
    } else if (!strcmp(way, "sleep") || !strcmp(way, "sleeps")) {
        pthread_t sleeper = start(sleep_often, way[5] ? 10 : 1);
        work(8);
        pthread_join(sleeper, NULL);
        work(1);
    } else if (!strcmp(way, "ticker")) {
        start(tick, 0);
        for (int i = 0; i < 8; i++)
            selected(way);
    } else if (!strcmp(way, "poll")) {
        start(work_and_say, 8);
        tick(NULL);
    } else if (!strcmp(way, "nested") || !strcmp(way, "pool") || !strcmp(way, "busy")) {
        start(serve, 0);
        pthread_t other = start(work_and_say, 3);
        selected(way);
        work(1);
        pthread_join(other, NULL);
    } else if (!strcmp(way, "produce")) {
        for (int i = 0; i < 4; i++)
            work(1), move_chunk(STDOUT_FILENO, 1);
        work(count);
    } else if (!strcmp(way, "consume")) {
        work(count);
        for (int i = 0; i < 4; i++)
            move_chunk(STDIN_FILENO, 0), work(1);
    } else if (!strcmp(way, "drain")) {
        while (read(STDIN_FILENO, buffer, CHUNK) > 0) {
        }
        work(count);
    } else {
        pass_on(way);
    }
    return 0;
}
