#include "cli/cli.h"

static int run(int argc, char **argv)
{
    (void)argc, (void)argv;
    cli_warn("suite is not written yet");
    return STATUS_ERROR;
}

const struct command command_suite = {.name = "suite", .summary = "not written yet", .help = "usage: takt suite\n", .run = run};
