/* A table has a mutex for each bucket, not one for all. */
#include "two_cores.h"

enum {
    BUCKETS = 256
};

static struct bucket {
    _Alignas(LINE_PAIR) pthread_mutex_t lock;
    uint64_t sum;
} buckets[BUCKETS];
static size_t lock_mask;

static void insert(int thread)
{
    uint64_t key = thread + 1;
    for (int i = 0; i < 120000; i++) {
        key = scramble(key + i, 20);
        size_t index = key >> 56;
        pthread_mutex_t *lock = &buckets[index & lock_mask].lock;
        pthread_mutex_lock(lock);
        buckets[index].sum = scramble(buckets[index].sum + key, 10);
        pthread_mutex_unlock(lock);
    }
}

static void fill_table(size_t locks)
{
    for (size_t i = 0; i < locks; i++)
        CHECK(pthread_mutex_init(&buckets[i].lock, NULL) == 0);
    lock_mask = locks - 1;
    on_both_threads(insert);
}

static void before(void)
{
    fill_table(1);
}

static void after(void)
{
    fill_table(BUCKETS);
}
