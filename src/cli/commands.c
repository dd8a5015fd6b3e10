#include "base/nearest.h"
#include "cli/cli.h"

#include <string.h>

#define COMMAND_ADDRESS(name) &command_##name,
const struct command *const commands[] = {COMMANDS(COMMAND_ADDRESS) NULL};

const struct command *command_named(const char *name)
{
    struct nearest nearest = {.typed = name};
    for (const struct command *const *command = commands; *command; command++) {
        if (strcmp(name, (*command)->name) == 0)
            return *command;
        nearest_offer(&nearest, (*command)->name);
    }
    nearest_offer(&nearest, "--help");
    nearest_offer(&nearest, "--version");

    struct error error;
    error_set_kind(&error, ERROR_USAGE, "'%s' is not a command", name);
    if (nearest.best)
        error_advise(&error, "did you mean `takt %s`?", nearest.best);
    else
        error_advise(&error, "`takt help` lists the commands");
    cli_fail(&error);
    return NULL;
}
