#include "cli/cli.h"

static int run(int argc, char **argv)
{
    (void)argc, (void)argv;
    cli_warn("export is not written yet");
    return STATUS_ERROR;
}

const struct command command_export = {
    .name = "export", .summary = "not written yet", .help = "usage: takt export\n", .run = run};
