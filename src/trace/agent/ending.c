/* SPDX-License-Identifier: MIT */
#include "trace/agent/ending.h"

#include "trace/agent/host.h"
#include "trace/format/ending.h"

#include <signal.h>

bool ending_is_fatal(int number)
{
    switch (number) {
    case SIGCHLD:
    case SIGCONT:
    case SIGSTOP:
    case SIGTSTP:
    case SIGTTIN:
    case SIGTTOU:
    case SIGURG:
    case SIGWINCH:
        return false;
    default:
        return true;
    }
}

void ending_note_signal(int number)
{
    if (host.control)
        atomic_store(&host.control->ending, WIRE_ENDING_SIGNAL | number);
}

void ending_note_exit(int status)
{
    uint32_t none = WIRE_ENDING_NONE;
    if (host.control)
        atomic_compare_exchange_strong(&host.control->ending, &none,
                                       WIRE_ENDING_EXIT | (status & WIRE_ENDING_NUMBER));
}
