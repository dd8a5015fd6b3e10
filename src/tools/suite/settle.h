/* After a plan's jobs have run: keeps their writing from outdating one another. */
#ifndef TAKT_TOOLS_SUITE_SETTLE_H
#define TAKT_TOOLS_SUITE_SETTLE_H

#include "tools/suite/plan.h"

/* Returns how many of the pending jobs their workers found up to date after all. */
size_t suite_settle(const struct suite *suite, const struct suite_plan *plan);

#endif
