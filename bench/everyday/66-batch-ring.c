/* A lock-free ring publishes its indices for every 128 items, not for each. */
#include "two_cores.h"

enum {
    ITEMS = 1 << 19,
    SLOTS = 1024
};

static _Alignas(LINE_PAIR) uint64_t ring[SLOTS];
static struct {
    _Alignas(LINE_PAIR) atomic_ulong written;
    _Alignas(LINE_PAIR) atomic_ulong read;
    _Alignas(LINE_PAIR) uint64_t batch;
} queue;

static void produce(uint64_t batch)
{
    for (uint64_t next = 0; next < ITEMS;) {
        while (next + batch > atomic_load_explicit(&queue.read, memory_order_acquire) + SLOTS)
            __builtin_ia32_pause();
        for (uint64_t end = next + batch; next < end; next++)
            ring[next % SLOTS] = scramble(next, 8);
        atomic_store_explicit(&queue.written, next, memory_order_release);
    }
}

static void consume(uint64_t batch)
{
    for (uint64_t next = 0; next < ITEMS;) {
        while (next + batch > atomic_load_explicit(&queue.written, memory_order_acquire))
            __builtin_ia32_pause();
        for (uint64_t end = next + batch; next < end; next++)
            KEEP(scramble(ring[next % SLOTS], 8));
        atomic_store_explicit(&queue.read, next, memory_order_release);
    }
}

static void take_end(int thread)
{
    (thread ? consume : produce)(queue.batch);
}

static void before(void)
{
    queue.batch = 1;
    on_both_threads(take_end);
}

static void after(void)
{
    queue.batch = 128;
    on_both_threads(take_end);
}
