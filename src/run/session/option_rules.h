/* Which of an estimate's options go together, and with which sources. */
#ifndef TAKT_RUN_SESSION_OPTION_RULES_H
#define TAKT_RUN_SESSION_OPTION_RULES_H

#include "run/session/estimate.h"

/* Fails with a usage error for the first rule that is broken. */
bool option_rules_check(const struct estimate_options *options, const struct trace_source *source,
                        struct error *error);

#endif
