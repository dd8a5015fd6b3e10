/* Explains a SIGILL: QEMU lacks some instructions that real processors have. */
#ifndef TAKT_ESTIMATE_ILLEGAL_H
#define TAKT_ESTIMATE_ILLEGAL_H

#include "collect/collector.h"
#include "estimate/illegal_trial.h"

/* A sentence on the instruction at which a thread stopped, to be freed with g_free; or NULL. */
char *illegal_explain(const struct collector *collector, const struct illegal_run *run,
                      bool got_sigill);

#endif
