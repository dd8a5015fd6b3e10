#include "cli/cli.h"

static int run(int argc, char **argv)
{
    (void)argc, (void)argv;
    cli_warn("values is not written yet");
    return STATUS_ERROR;
}

const struct command command_values = {
    .name = "values", .summary = "not written yet", .help = "usage: takt values\n", .run = run};
