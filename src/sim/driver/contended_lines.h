/* Sums up the uses of the lines that threads fought over, and tells true sharing from false. */
#ifndef TAKT_SIM_DRIVER_CONTENDED_LINES_H
#define TAKT_SIM_DRIVER_CONTENDED_LINES_H

#include "profile/contention.h"
#include "sim/driver/aggregation.h"

/* Of struct contention, the costliest first. Their text lives as long as the simulation. */
GArray *contended_lines_find(struct simulation *simulation, const struct aggregation *aggregation,
                             unsigned line_bytes);

#endif
