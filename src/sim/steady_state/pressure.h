/* How busy each port is, when the work is spread over the ports as evenly as it can be. */
#ifndef TAKT_SIM_STEADY_STATE_PRESSURE_H
#define TAKT_SIM_STEADY_STATE_PRESSURE_H

#include "sim/steady_state/steady.h"

struct demand {
    uint32_t ports;
    unsigned instruction; /* an index into the state's */
    double cycles;
};

/* Fills in the state's pressures and busiest ports. Returns the pressure on those. */
double pressure_spread(const struct demand *demands, size_t count, struct steady_state *state);

#endif
