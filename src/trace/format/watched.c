/* SPDX-License-Identifier: MIT */
#include "trace/format/watched.h"

#include <stdlib.h>
#include <sys/shm.h>

static struct watch *watch;
static int segment = -1;

void watched_connect(void)
{
    const char *named = getenv(WATCH_VARIABLE);
    if (!named)
        return;
    int id = (int)strtol(named, NULL, 10);
    unsetenv(WATCH_VARIABLE);
    struct shmid_ds status;
    if (shmctl(id, IPC_STAT, &status) != 0 || status.shm_segsz != sizeof *watch ||
        status.shm_cpid != getppid())
        return;
    void *memory = shmat(id, NULL, 0);
    if ((intptr_t)memory == -1)
        return;
    watch = memory;
    segment = id;
}

int watched_segment(void)
{
    return segment;
}

void watched_note(enum watch_event event, const char *path)
{
    if (watch)
        watch_post(watch, event, path);
}
