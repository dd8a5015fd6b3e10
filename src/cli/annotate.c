#include "cli/cli.h"

static int run(int argc, char **argv)
{
    (void)argc, (void)argv;
    cli_warn("annotate is not written yet");
    return STATUS_ERROR;
}

const struct command command_annotate = {
    .name = "annotate", .summary = "not written yet", .help = "usage: takt annotate\n", .run = run};
