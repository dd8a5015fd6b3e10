/* The ways of keeping two readings of the counter in order that `measure --noise` compares. */
#ifndef TAKT_HOST_MEASURE_NOISE_METHODS_H
#define TAKT_HOST_MEASURE_NOISE_METHODS_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

enum {
    NOISE_METHODS_MAX = 4
};

struct noise_method {
    const char *name;
    const char *sequence; /* the instructions; ".." stands where the timed code would go */
    /* Times nothing `count` times, in the counter's ticks. */
    void (*sample)(uint64_t *samples, size_t count);
    bool times_cpuid; /* a CPUID runs between the readings */
};

/* This architecture's methods. The first does not serialise. */
extern const struct noise_method noise_methods[];
extern const size_t noise_method_count;

/* The index of Paoloni's method, or of the one nearest to it. */
extern const size_t noise_recommended;

/* Fails if this processor lacks an instruction that they use. */
bool noise_methods_check(struct error *error);

/* Whether CPUID reports a hypervisor; false where there is no CPUID. */
bool noise_has_hypervisor(void);

#endif
