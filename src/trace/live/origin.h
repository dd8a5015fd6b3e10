/* Where a run's random bytes and clocks start, if they are not the real ones. */
#ifndef TAKT_TRACE_LIVE_ORIGIN_H
#define TAKT_TRACE_LIVE_ORIGIN_H

#include "base/error.h"
#include "trace/format/hermetic.h"

/* That of every hermetic run. */
struct run_origin origin_fixed(void);

/* A new seed and the present time, for several runs to share. */
bool origin_fresh(struct run_origin *origin, struct error *error);

#endif
