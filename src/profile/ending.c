#include "profile/ending.h"

#include <glib.h>
#include <signal.h>
#include <string.h>

enum {
    MAX_SHOWN_COMMAND = 200
};

bool ending_is_crash(struct ending ending)
{
    static const int crashes[] = {SIGILL,  SIGTRAP, SIGABRT, SIGBUS, SIGFPE,
                                  SIGSEGV, SIGXCPU, SIGXFSZ, SIGSYS};
    for (size_t i = 0; ending.kind == ENDING_SIGNAL && i < G_N_ELEMENTS(crashes); i++)
        if (ending.number == crashes[i])
            return true;
    return false;
}

char *ending_describe(struct ending ending, const char *command, unsigned processes)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%.*s%s ", MAX_SHOWN_COMMAND, command,
                    strlen(command) > MAX_SHOWN_COMMAND ? "..." : "");
    int number = ending.number;
    if (ending.kind != ENDING_SIGNAL)
        g_string_append_printf(text, "exited with status %d", number);
    else if (sigabbrev_np(number))
        g_string_append_printf(text, "was ended by signal %d (SIG%s, %s)", number,
                               sigabbrev_np(number), sigdescr_np(number));
    else
        g_string_append_printf(text, "was ended by signal %d", number);
    if (processes > 1)
        g_string_append_printf(text, " in %u processes", processes);
    return g_string_free(text, false);
}
