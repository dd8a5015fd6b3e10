/* Keeps takt alive through Ctrl-C and its like while a program runs, one program at a time. */
#ifndef TAKT_TRACE_LIVE_SIGNALS_H
#define TAKT_TRACE_LIVE_SIGNALS_H

#include "trace/format/doorbell.h"

#include <stdbool.h>
#include <sys/types.h>

/* From now on a request to stop, or the end of a child, only rings the doorbell. */
void signals_catch(struct doorbell *doorbell);

/* Puts back the dispositions and the mask that were found. Safe between fork and exec. */
void signals_restore(void);

/* Passes on the requests to stop that the program has not had itself. */
void signals_forward(pid_t program);

bool signals_were_interrupted(void);

/* The signal that last told takt to stop while it was catching them, or 0. */
int signals_interruption(void);

/* After signals_restore: lets a request to stop that reached no program take its usual course. */
void signals_raise_interruption(void);

#endif
