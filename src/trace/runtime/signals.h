/* The program's signals. Each is caught for it, and delivered between two of its blocks. */
#ifndef TAKT_TRACE_RUNTIME_SIGNALS_H
#define TAKT_TRACE_RUNTIME_SIGNALS_H

#include <stdbool.h>
#include <stdint.h>

/* Around an exec. The first blocks every signal and gives the program's own mask, unless a signal
 * has been caught already, which must be delivered first. */
bool signals_hold(uint64_t *mask);
void signals_release(void);

#endif
