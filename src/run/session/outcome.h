/* How `takt run` tells libtakt, which started it, whether it saved a profile. */
#ifndef TAKT_RUN_SESSION_OUTCOME_H
#define TAKT_RUN_SESSION_OUTCOME_H

#include "base/error.h"

/* With this option, `run` prints nothing, and writes a run_outcome to the given descriptor. */
#define RUN_OUTCOME_OPTION "library-outcome"

struct run_outcome {
    char takt_version[32]; /* the rest is only for the same version to read */
    bool is_saved;
    struct error error;
};

#endif
