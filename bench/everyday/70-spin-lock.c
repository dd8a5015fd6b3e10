/* A short critical section takes a spin lock, not a mutex. */
#include "two_cores.h"

static struct {
    _Alignas(LINE_PAIR) pthread_mutex_t mutex;
    pthread_spinlock_t spin;
    uint64_t balance;
} account = {.mutex = PTHREAD_MUTEX_INITIALIZER};

enum {
    PAYMENTS = 60000
};

static void pay_under_mutex(int thread)
{
    uint64_t amount = thread;
    for (int i = 0; i < PAYMENTS; i++) {
        amount = scramble(amount + i, 40);
        pthread_mutex_lock(&account.mutex);
        account.balance = scramble(account.balance + amount, 4);
        pthread_mutex_unlock(&account.mutex);
    }
}

static void pay_under_spin_lock(int thread)
{
    uint64_t amount = thread;
    for (int i = 0; i < PAYMENTS; i++) {
        amount = scramble(amount + i, 40);
        pthread_spin_lock(&account.spin);
        account.balance = scramble(account.balance + amount, 4);
        pthread_spin_unlock(&account.spin);
    }
}

static void before(void)
{
    on_both_threads(pay_under_mutex);
}

static void after(void)
{
    CHECK(pthread_spin_init(&account.spin, PTHREAD_PROCESS_PRIVATE) == 0);
    on_both_threads(pay_under_spin_lock);
}
