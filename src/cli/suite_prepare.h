/* The part of reading a suite that needs `takt run`'s options. */
#ifndef TAKT_CLI_SUITE_PREPARE_H
#define TAKT_CLI_SUITE_PREPARE_H

#include "tools/suite/suite.h"

/* Checks each command's options, and resolves the CPU `native`. An error names `file`. */
bool suite_prepare(struct suite *suite, const char *file, struct error *error);

#endif
