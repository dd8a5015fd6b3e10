/* Keeps the calling thread, and the children that it starts, on one logical CPU. */
#ifndef TAKT_HOST_MEASURE_PIN_H
#define TAKT_HOST_MEASURE_PIN_H

#include "base/error.h"

#include <sched.h>

struct pin {
    cpu_set_t allowed; /* before pin_start */
    cpu_set_t cores;   /* the best kind among those, as cores_keep_best has it */
    int cpu;
};

/* Pins to one of `cores`: the CPU that the thread is on, if it can be. */
bool pin_start(struct pin *pin, struct error *error);

/* Moves on to the next of `cores`. */
void pin_next(struct pin *pin);

/* Allows again all that was allowed before. */
void pin_end(const struct pin *pin);

#endif
