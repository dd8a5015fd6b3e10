/* Half of each request goes to a worker that stays, not to a new thread. */
#include "two_cores.h"

#include <semaphore.h>

enum {
    REQUESTS = 300
};

static sem_t posted, finished;

static void do_task(int thread)
{
    KEEP(scramble(thread + 1, 20000));
}

static void serve(int thread)
{
    for (int i = 0; i < REQUESTS; i++) {
        CHECK((thread ? sem_wait : sem_post)(&posted) == 0);
        do_task(thread);
        CHECK((thread ? sem_post : sem_wait)(&finished) == 0);
    }
}

static void before(void)
{
    for (int i = 0; i < REQUESTS; i++)
        on_both_threads(do_task);
}

static void after(void)
{
    CHECK(sem_init(&posted, 0, 0) == 0 && sem_init(&finished, 0, 0) == 0);
    on_both_threads(serve);
}
