#include "cli/cli.h"

static int run(int argc, char **argv)
{
    (void)argc, (void)argv;
    cli_warn("calls is not written yet");
    return STATUS_ERROR;
}

const struct command command_calls = {
    .name = "calls", .summary = "not written yet", .help = "usage: takt calls\n", .run = run};
