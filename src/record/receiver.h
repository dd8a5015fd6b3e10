/* Owns the shared memory of a run: gives each thread a ring, and empties the rings into a sink. */
#ifndef TAKT_RECORD_RECEIVER_H
#define TAKT_RECORD_RECEIVER_H

#include "base/error.h"
#include "wire/control.h"
#include "wire/sink.h"

/* Of the settings, it fills in the version, its own process and the code ring. */
struct receiver *receiver_new(struct control_settings settings, const struct trace_sink *sink,
                              struct error *error);
void receiver_free(struct receiver *receiver);

/* What answers the plugin's questions, if the settings want results. */
void receiver_set_locator(struct receiver *receiver, struct result_locator locator);

struct control *receiver_control(const struct receiver *receiver);
int receiver_control_segment(const struct receiver *receiver);

/* Delivers what is published. Fails if a new thread cannot have a ring. */
bool receiver_poll(struct receiver *receiver, struct error *error);

/* Sleeps, briefly, unless the doorbell has rung since the last poll began. */
void receiver_wait(struct receiver *receiver);

/* Once the process is dead: delivers the rest, and ends every thread. */
void receiver_finish(struct receiver *receiver);

bool receiver_is_damaged(const struct receiver *receiver);

#endif
