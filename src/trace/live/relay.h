/* Stands pipes in for a program's standard streams, and copies what it writes to the real ones.
 * Libraries buffer and probe a terminal, a file and a pipe differently, and a hermetic run must
 * not depend on which of them it was given. */
#ifndef TAKT_TRACE_LIVE_RELAY_H
#define TAKT_TRACE_LIVE_RELAY_H

#include "base/error.h"

struct relay;

/* Replaces the descriptors of stdin, stdout and stderr with those that the program is to get.
 * A terminal or /dev/null as stdin becomes an empty pipe; other input, and a closed stream, stay.
 */
struct relay *relay_start(int streams[3], struct error *error);

/* Once the program has ended: copies what is left, and frees the relay and its descriptors.
 * Returns the errno with which output was lost, or 0. A reader that has left is not a loss. */
int relay_finish(struct relay *relay);

#endif
