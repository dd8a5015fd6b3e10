/* Architectures as a command's operands. */
#ifndef TAKT_CLI_ARCH_OPERANDS_H
#define TAKT_CLI_ARCH_OPERANDS_H

#include "base/error.h"

#include <glib.h>

/* Returns the struct arch of each of `names`, which end in NULL, without repeats. */
GPtrArray *arch_operands(char *const *names, struct error *error);

#endif
