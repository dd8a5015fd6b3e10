/* Explains a SIGILL: QEMU lacks some instructions that real processors have. */
#ifndef TAKT_RUN_SESSION_ILLEGAL_H
#define TAKT_RUN_SESSION_ILLEGAL_H

#include "run/session/illegal_trial.h"
#include "sim/driver/simulation.h"

/* A sentence on the instruction at which a thread stopped, to be freed with g_free; or NULL. */
char *illegal_explain(const struct simulation *simulation, const struct illegal_run *run,
                      bool got_sigill);

#endif
