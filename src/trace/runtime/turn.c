#include "trace/runtime/turn.h"

#include "trace/agent/stream.h"

#include <pthread.h>
#include <semaphore.h>

struct waiter {
    sem_t turn;
    struct waiter *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_taken;
static struct waiter *_Atomic first, *last;
static const struct stream *latest; /* of the thread that ran last */

void turn_take(void)
{
    struct waiter waiter = {0};
    pthread_mutex_lock(&lock);
    bool waits = is_taken;
    is_taken = true;
    if (waits) {
        sem_init(&waiter.turn, false, 0);
        if (first)
            last->next = &waiter;
        else
            first = &waiter;
        last = &waiter;
    }
    pthread_mutex_unlock(&lock);
    while (waits && sem_wait(&waiter.turn) != 0)
        continue;
    if (latest != &stream)
        stream_follow_others();
    latest = &stream;
}

void turn_leave(void)
{
    pthread_mutex_lock(&lock);
    struct waiter *next = first;
    is_taken = next != NULL;
    if (next)
        first = next->next;
    pthread_mutex_unlock(&lock);
    if (next)
        sem_post(&next->turn);
}

void turn_yield(void)
{
    if (!first)
        return;
    turn_leave();
    turn_take();
}

void turn_restart(void)
{
    pthread_mutex_init(&lock, NULL);
    first = NULL;
}
