#include "cli/cli.h"

static int run(int argc, char **argv)
{
    (void)argc, (void)argv;
    cli_warn("why is not written yet");
    return STATUS_ERROR;
}

const struct command command_why = {
    .name = "why", .summary = "not written yet", .help = "usage: takt why\n", .run = run};
