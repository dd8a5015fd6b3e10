/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "trace/plugin/out_of_memory.h"

#include "trace/agent/host.h"

#include <signal.h>
#include <sys/mman.h>

enum {
    /* malloc asks for 1 MiB at least once the heap cannot grow; QEMU's tables take a few. */
    SPARE_BYTES = 4 << 20
};

static struct sigaction qemu_action; /* the same for both signals */

/* The program's own abort() comes here too, and is told apart by the room that is left. */
static void on_abort(int number, siginfo_t *info, void *context)
{
    void *spare =
        mmap(NULL, SPARE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (spare != MAP_FAILED)
        munmap(spare, SPARE_BYTES);
    else if (host.doorbell)
        atomic_store(&host.doorbell->ran_out_of_memory, 1);
    qemu_action.sa_sigaction(number, info, context);
}

void out_of_memory_watch(void)
{
    if (sigaction(SIGABRT, NULL, &qemu_action) != 0 || !(qemu_action.sa_flags & SA_SIGINFO))
        return;
    struct sigaction action = qemu_action;
    action.sa_sigaction = on_abort;
    sigaction(SIGABRT, &action, NULL);
    sigaction(SIGTRAP, &action, NULL); /* how GLib's g_error() ends */
}
