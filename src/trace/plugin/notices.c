/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A fatal signal either meets its default action in QEMU, or QEMU catches it, restores that action
 * and sends it again. So a handler that stands in for the default sees all but SIGKILL. */
#include "trace/plugin/notices.h"

#include "trace/agent/ending.h"
#include "trace/plugin/hermetic_imports.h"
#include "trace/plugin/waits.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static void on_fatal_signal(int number)
{
    ending_note_signal(number);
    /* Not SA_RESETHAND: with it, a second signal could kill the process before the store. */
    signal(number, SIG_DFL);
    raise(number);
}

static int sigaction_with_notice(int number, const struct sigaction *action,
                                 struct sigaction *former)
{
    static const struct sigaction notice = {.sa_handler = on_fatal_signal, .sa_flags = SA_NODEFER};
    bool is_fatal = action && action->sa_handler == SIG_DFL && ending_is_fatal(number);
    int result = waits_sigaction(number, is_fatal ? &notice : action, former);
    if (result == 0 && former && former->sa_handler == on_fatal_signal)
        *former = (struct sigaction){.sa_handler = SIG_DFL};
    return result;
}

/* These two are for QEMU's own failures. */
static void on_qemu_exit(int status, void *unused)
{
    (void)unused;
    ending_note_exit(status);
}

static _Noreturn void exit_with_notice(int status)
{
    ending_note_exit(status);
    _exit(status);
}

bool notices_prepare(void)
{
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_DFL)
            sigaction_with_notice(number, &action, NULL);
    }
    static const struct import imports[] = {
        IMPORT("sigaction", sigaction_with_notice), IMPORT("_exit", exit_with_notice), {0}};
    return on_exit(on_qemu_exit, NULL) == 0 && imports_replace(imports);
}
