/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "trace/plugin/exec_signals.h"

#include "trace/agent/host.h"

enum {
    GLIBC_OWN_SIGNAL = 32
};

/* Having caught a signal for the guest, QEMU sets every bit of the mask until it has delivered it.
 * No other mask, being set through glibc, holds this one. */
static bool qemu_holds_signal(const sigset_t *mask)
{
    return sigismember(mask, GLIBC_OWN_SIGNAL) == 1;
}

/* A signal that QEMU has caught would vanish with it. So one that has come is left to QEMU, which
 * delivers it and restarts the call, and later ones wait for the new QEMU's plugin. */
void exec_unless_signalled(const struct exec_call *call)
{
    sigset_t all, former;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &former);
    if (!qemu_holds_signal(&former))
        exec_follow(call, &former);
    pthread_sigmask(SIG_SETMASK, &former, NULL);
}

void exec_restore_mask(void)
{
    if (host.control->has_mask_after_exec)
        pthread_sigmask(SIG_SETMASK, &host.control->mask_after_exec, NULL);
}
