/* Keeps a suite from replacing files in its folder that no suite wrote. */
#ifndef TAKT_TOOLS_SUITE_STRANGERS_H
#define TAKT_TOOLS_SUITE_STRANGERS_H

#include "tools/suite/suite.h"

/* Fails if the suite's jobs would replace one in `directory`. Writes nothing. */
bool suite_spares_strangers(const struct suite *suite, const char *directory, struct error *error);

#endif
