/* Measures this processor, and describes it to the model. docs/internals/calibration.md gives the
 * method. */
#ifndef TAKT_HOST_CALIBRATE_CALIBRATION_H
#define TAKT_HOST_CALIBRATE_CALIBRATION_H

#include "base/output_file.h"
#include "host/calibrate/finding.h"
#include "host/calibrate/machine.h"
#include "host/calibrate/opcodes.h"
#include "host/calibrate/review.h"
#include "host/calibrate/timings.h"

enum {
    /* Raise it when a probe changes, so that cached descriptions are made again. */
    CALIBRATOR_VERSION = 6,
    CALIBRATION_SECONDS = 90,
};

struct calibration_request {
    const struct machine *host;
    double max_seconds;
    bool is_kernel_only; /* of the processor, only the clock is measured */
    /* Called before each step, with the share of the time that has gone. */
    void (*progress)(void *context, double share, const char *step);
    void *context;
};

struct calibration {
    struct machine host;
    struct cpu *cpu; /* the nearest model, with the values found */
    struct finding findings[PARAMETER_TOTAL];
    unsigned finding_count, processor_count; /* the processor's come first, then the kernel's */
    bool is_kernel_only;
    bool has_one_core; /* so the probes that need two were skipped */
    struct opcode_results opcodes;
    struct timings timings;
    struct review_score score;
};

/* Clear the calibration even if this fails. */
bool calibration_run(struct calibration *calibration, const struct calibration_request *request,
                     struct error *error);

/* The same from saved timings, on any host. A probe that asks what they lack gives no reading. */
bool calibration_replay(struct calibration *calibration, const char *path, struct error *error);
void calibration_clear(struct calibration *calibration);

/* It counts the readings that were overruled too. */
unsigned calibration_measured(const struct calibration *calibration);

/* Whether so much was measured, of the processor and of the kernel, that the description may call
 * itself calibrated. */
bool calibration_is_sound(const struct calibration *calibration);

extern const struct output_kind calibration_kind;

/* Writes the description, whole or not at all. */
bool calibration_write(const struct calibration *calibration, const struct output_file *output,
                       struct error *error);

#endif
