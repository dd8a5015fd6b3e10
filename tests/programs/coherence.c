/* Threads that share lines, spin and lock, in amounts that are plain to see.
 * usage: coherence WAY COUNT */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define NOINLINE __attribute__((noinline, used))

enum {
    LINE = 64,
    LINES = 1024,
    ADDITIONS = 400000,
    STREAM_BYTES = 2 << 20,
};

static _Alignas(2 * LINE) atomic_long counters[LINE];
static _Alignas(2 * LINE) atomic_int flag;
static _Alignas(2 * LINE) volatile char buffer[LINES][LINE], streams[2][STREAM_BYTES];
static _Alignas(2 * LINE) pthread_spinlock_t lock;
static pthread_barrier_t barrier;
static long count;

static void on_two_threads(void *(*run)(void *))
{
    pthread_t other;
    pthread_create(&other, NULL, run, &other);
    run(NULL);
    pthread_join(other, NULL);
}

/* Takes 3 cycles for each round. */
NOINLINE static void multiply(long rounds)
{
    for (long value = 3; rounds; rounds -= 4)
        __asm__ volatile("imul %0, %0; imul %0, %0; imul %0, %0; imul %0, %0" : "+r"(value));
}

NOINLINE void add(atomic_long *counter)
{
    for (int i = 0; i < ADDITIONS; i++)
        atomic_fetch_add_explicit(counter, 1, memory_order_relaxed);
}

/* The counters lie `count` longs apart. */
static void *add_up(void *is_other)
{
    add(&counters[is_other ? count : 0]);
    return NULL;
}

NOINLINE void consume(void)
{
    for (long line = 0; line < count; line++)
        (void)buffer[line][0];
}

static void *hand_over(void *is_other)
{
    for (long line = 0; is_other && line < count; line++)
        buffer[line][0] = 1;
    pthread_barrier_wait(&barrier);
    if (!is_other)
        consume();
    return NULL;
}

NOINLINE void await_flag(void)
{
    while (!atomic_load(&flag))
        __builtin_ia32_pause();
}

static void *spin_for_flag(void *is_other)
{
    if (is_other) {
        multiply(count);
        atomic_store_explicit(&flag, 1, memory_order_release);
    } else {
        await_flag();
    }
    return NULL;
}

/* Of each 1000 multiplications, `count` are under the lock. */
static void *take_lock(void *is_other)
{
    (void)is_other;
    for (int i = 0; i < 1500; i++) {
        pthread_spin_lock(&lock);
        multiply(count);
        pthread_spin_unlock(&lock);
        multiply(1000 - count);
    }
    return NULL;
}

/* As OpenMP's reductions do: both add to a sum, by `count` swaps or else at once, and after a
 * barrier one stores to it. That pair of accesses is no lock. */
static void *reduce(void *is_other)
{
    static _Alignas(2 * LINE) atomic_int started, finished;
    for (int round = 1; round <= 300; round++) {
        if (!is_other) {
            atomic_store_explicit(&counters[0], 0, memory_order_relaxed);
            atomic_store_explicit(&started, round, memory_order_release);
        }
        while (atomic_load(&started) != round)
            __builtin_ia32_pause();
        multiply(is_other ? 1100 : 1000);
        long seen = 0;
        if (!count)
            atomic_fetch_add(&counters[0], 1);
        while (count && !atomic_compare_exchange_strong(&counters[0], &seen, seen + 1))
            continue;
        if (is_other)
            atomic_store_explicit(&finished, round, memory_order_release);
        while (atomic_load(&finished) != round)
            __builtin_ia32_pause();
    }
    return NULL;
}

NOINLINE void scan(const volatile char *stream)
{
    for (int pass = 0; pass < 8; pass++)
        for (size_t at = 0; at < STREAM_BYTES; at += LINE)
            (void)stream[at];
}

static void *stream(void *is_other)
{
    scan(streams[is_other != NULL]);
    return NULL;
}

int main(int argument_count, char **arguments)
{
    static const struct {
        const char *name;
        void *(*run)(void *);
    } ways[] = {{"add", add_up},     {"hand", hand_over}, {"spin", spin_for_flag},
                {"lock", take_lock}, {"reduce", reduce},  {"stream", stream}};
    if (argument_count != 3)
        return 2;
    count = strtol(arguments[2], NULL, 10);
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_spin_init(&lock, PTHREAD_PROCESS_PRIVATE);
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
        if (!strcmp(arguments[1], ways[i].name))
            on_two_threads(ways[i].run);
    return 0;
}
