/* Instructions that ran, although the modelled CPU does not have them. */
#ifndef TAKT_RUN_SESSION_LACKING_H
#define TAKT_RUN_SESSION_LACKING_H

#include "sim/driver/aggregation.h"

/* Their extensions, with spaces between, for g_free; empty if there are none. Adds a warning. */
char *lacking_find(const struct aggregation *aggregation, struct decode_cache *decoder,
                   GPtrArray *warnings);

#endif
