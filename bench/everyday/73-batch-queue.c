/* A queue with a mutex and a condition variable hands over 64 items at a time, not one. */
#include "two_cores.h"

enum {
    ITEMS = 1 << 15,
    SLOTS = 256
};

static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    uint64_t written, read, items[SLOTS];
} queue = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
static _Alignas(LINE_PAIR) size_t batch;

static void produce(void)
{
    for (uint64_t next = 0, items[SLOTS]; next < ITEMS;) {
        for (size_t i = 0; i < batch; i++)
            items[i] = scramble(next++, 150);
        pthread_mutex_lock(&queue.lock);
        while (queue.written + batch > queue.read + SLOTS)
            pthread_cond_wait(&queue.changed, &queue.lock);
        for (size_t i = 0; i < batch; i++)
            queue.items[queue.written++ % SLOTS] = items[i];
        pthread_mutex_unlock(&queue.lock);
        pthread_cond_signal(&queue.changed);
    }
}

static void consume(void)
{
    for (uint64_t items[SLOTS], done = 0; done < ITEMS; done += batch) {
        pthread_mutex_lock(&queue.lock);
        while (queue.read + batch > queue.written)
            pthread_cond_wait(&queue.changed, &queue.lock);
        for (size_t i = 0; i < batch; i++)
            items[i] = queue.items[queue.read++ % SLOTS];
        pthread_mutex_unlock(&queue.lock);
        pthread_cond_signal(&queue.changed);
        for (size_t i = 0; i < batch; i++)
            KEEP(scramble(items[i], 100)); /* NOLINT(*CallAndMessage): `batch` never changes */
    }
}

static void take_end(int thread)
{
    (thread ? consume : produce)();
}

static void before(void)
{
    batch = 1;
    on_both_threads(take_end);
}

static void after(void)
{
    batch = 64;
    on_both_threads(take_end);
}
