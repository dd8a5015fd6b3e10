#include "trace/live/segment.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <sys/shm.h>

static void *fail(int cause, struct error *error)
{
    error_set(error, "cannot get shared memory for the trace: %s", strerror(cause));
    error_advise(error, "each running thread takes one System V segment; `ipcs -lm` shows the "
                        "limits");
    return NULL;
}

void *segment_new(size_t bytes, int *id, struct error *error)
{
    *id = shmget(IPC_PRIVATE, bytes, IPC_CREAT | SHM_NORESERVE | 0600);
    if (*id < 0)
        return fail(errno, error);
    void *memory = shmat(*id, NULL, 0);
    int cause = errno;
    shmctl(*id, IPC_RMID, NULL);
    return (intptr_t)memory == -1 ? fail(cause, error) : memory;
}

void segment_free(void *memory)
{
    if (memory)
        shmdt(memory);
}

bool segment_is_shared(int id)
{
    struct shmid_ds status;
    return shmctl(id, IPC_STAT, &status) == 0 && status.shm_nattch > 1;
}
