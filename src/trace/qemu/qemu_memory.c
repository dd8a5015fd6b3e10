#include "trace/qemu/qemu_memory.h"

#include "base/memory_limit.h"

#include <errno.h>
#include <glib.h>
#include <unistd.h>

static bool log_tells_of_memory(int log)
{
    char tail[1024] = "";
    off_t start = lseek(log, 0, SEEK_END) - (off_t)(sizeof tail - 1);
    if (pread(log, tail, sizeof tail - 1, MAX(start, 0)) <= 0)
        return false;
    if (strstr(tail, "Cannot allocate memory") || strstr(tail, "failed to allocate"))
        return true;
    /* The loader's words, and QEMU's for a 32-bit program's addresses. Each has other causes. */
    return memory_limit_is_set() &&
           (strstr(tail, "failed to map segment") || strstr(tail, "Unable to reserve"));
}

bool qemu_check_memory(const struct doorbell *doorbell, int log, struct error *error)
{
    if (doorbell->ran_out_of_memory || doorbell->attach_errno == ENOMEM)
        error_set_kind(error, ERROR_OUT_OF_MEMORY, "out of memory in QEMU, as the program ran");
    else if (log >= 0 && log_tells_of_memory(log))
        error_set_kind(error, ERROR_OUT_OF_MEMORY, "out of memory in QEMU, as it started");
    else
        return true;
    memory_limit_advise(error->advice, sizeof error->advice);
    return false;
}
