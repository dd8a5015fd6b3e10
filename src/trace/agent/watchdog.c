/* SPDX-License-Identifier: MIT */
#include "trace/agent/watchdog.h"

#include "trace/agent/host.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/shm.h>

static void *watch(void *unused)
{
    struct shmid_ds status;
    while (shmctl(host.settings.pulse, IPC_STAT, &status) == 0 || errno == EACCES)
        nanosleep(&(struct timespec){.tv_nsec = 200L * 1000 * 1000}, NULL);
    kill(getpid(), SIGKILL);
    return unused;
}

bool start_own_thread(void *(*run)(void *unused))
{
    /* A tracer's signal handlers expect a guest's thread. */
    sigset_t all, former;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &former);
    pthread_t thread;
    bool has_started = pthread_create(&thread, NULL, run, NULL) == 0;
    if (has_started)
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &former, NULL);
    return has_started;
}

void watchdog_start(void)
{
    start_own_thread(watch);
}
