/* Shows how far a long run has come, on a terminal only. */
#ifndef TAKT_CLI_PROGRESS_H
#define TAKT_CLI_PROGRESS_H

#include "run/session/estimate.h"

/* It writes at the right end of the cursor's line, and puts the cursor back, so that the program's
 * own output goes on where it was. */
extern const struct progress_view terminal_progress;

#endif
