#include "cli/cli.h"
#include "cli/fatal.h"
#include "cli/help.h"

#include "machine/llvm/version.h"
#include "trace/format/watched.h"
#include "trace/live/signals.h"

#include <signal.h>
#include <string.h>

static int dispatch(int argc, char **argv)
{
    if (argc == 0) {
        help_print_overview(stderr);
        return STATUS_USAGE;
    }
    if (strcmp(argv[0], "--version") == 0) {
        printf("takt %s (LLVM %s)\n", TAKT_VERSION, llvm_version());
        return STATUS_OK;
    }
    bool asks_for_help = strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0;
    const struct command *command = asks_for_help ? &command_help : command_named(argv[0]);
    int status = command ? command->run(argc, argv) : STATUS_USAGE;
    /* `run` leaves it to its program to decide what a request to stop means. */
    if (command != &command_run && signals_interruption())
        return STATUS_SIGNALLED + signals_interruption();
    return status;
}

static void do_nothing(int number)
{
    (void)number;
}

/* A write past `ulimit -f` then fails like any other. Programs that takt starts would inherit an
 * ignored signal, but do not inherit a handler. */
static void survive_file_size_limit(void)
{
    if (signal(SIGXFSZ, do_nothing) == SIG_IGN)
        signal(SIGXFSZ, SIG_IGN);
}

int main(int argc, char **argv)
{
    fatal_install();
    survive_file_size_limit();
    watched_connect();
    return cli_finish(dispatch(argc - 1, argv + 1));
}
