/* Two threads add to a counter each. The argument says where the counters lie. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    ROUNDS = 20000,
    LINE = 64,
    CELLS = 256
};

static _Alignas(LINE) atomic_long counters[32];
static _Alignas(LINE) atomic_long cells[CELLS];
static _Alignas(LINE) pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

/* Two symbols in one line, of which one would be markup. */
extern atomic_long hits;
__asm__(".pushsection .data; .balign 64; .type hits, %object; .size hits, 8; hits: .quad 0\n"
        ".type \"<b>misses|\", %object; .size \"<b>misses|\", 8; \"<b>misses|\":\n"
        ".quad 0; .balign 64; .popsection");

__attribute__((noinline)) static void *count_up(void *counter)
{
    for (int i = 0; i < ROUNDS; i++)
        atomic_fetch_add((atomic_long *)counter, 1); /* up */
    return NULL;
}

__attribute__((noinline)) static void *count_down(void *counter)
{
    for (int i = 0; i < ROUNDS; i++)
        atomic_fetch_sub((atomic_long *)counter, 1); /* down */
    return NULL;
}

static void *sweep(void *first)
{
    for (int i = 0; i < ROUNDS; i++)
        atomic_fetch_add((atomic_long *)first + 2 * i % CELLS, 1);
    return NULL;
}

static void *store(void *counter)
{
    for (int i = 0; i < 10 * ROUNDS; i++)
        atomic_store_explicit((atomic_long *)counter, i & 1, memory_order_relaxed);
    return NULL;
}

static void *lock(void *unused)
{
    for (int i = 0; i < ROUNDS; i++) {
        pthread_mutex_lock(&mutex);
        pthread_mutex_unlock(&mutex);
    }
    return unused;
}

static int race(void *(*own)(void *), atomic_long *first, void *(*other)(void *),
                atomic_long *second)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, other, second) != 0)
        return 1;
    own(first);
    return pthread_join(thread, NULL) != 0 || *first + *second > 2 * ROUNDS;
}

int main(int argc, char **argv)
{
    const char *place = argc > 1 ? argv[1] : "";
    if (strcmp(place, "array") == 0)
        return race(sweep, cells, sweep, cells + 1);
    if (strcmp(place, "plain") == 0)
        return race(store, counters, store, counters + 1);
    if (strcmp(place, "mutex") == 0)
        return race(lock, counters, lock, counters);
    _Alignas(LINE) atomic_long local[2] = {0};
    static atomic_long *first = counters + 8;
    if (strcmp(place, "stack") == 0)
        return race(count_up, local, count_down, local + 1);
    if (strcmp(place, "heap") == 0) {
        if (!(first = aligned_alloc(LINE, LINE)))
            return 1;
        memset(first, 0, LINE);
    }
    if (strcmp(place, "two") == 0)
        first = &hits;
    size_t apart = strcmp(place, "same") == 0 ? 0 : strcmp(place, "padded") == 0 ? 16 : 1;
    return race(count_up, first, count_down, first + apart);
}
