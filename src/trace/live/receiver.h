/* Owns the shared memory of a run: gives each process and thread its segments, and empties the
 * rings into a sink. */
#ifndef TAKT_TRACE_LIVE_RECEIVER_H
#define TAKT_TRACE_LIVE_RECEIVER_H

#include "base/error.h"
#include "trace/format/control.h"
#include "trace/format/sink.h"
#include "trace/live/exec_plan.h"
#include "trace/live/launcher.h"
#include "trace/source/process_tree.h"

/* A process takes two segments and a thread one, of the 4096 that Linux allows by default. */
enum {
    RECEIVER_MAX_LIVE_PROCESSES = 500,
    RECEIVER_MAX_LIVE_THREADS = 2000,
    RECEIVER_MAX_THREADS = 1000 * 1000,
};

/* Of the settings, it fills in the version and the segments. It keeps `process_tree` up to date. */
struct receiver *receiver_new(struct control_settings settings, const struct trace_sink *sink,
                              struct process_tree *process_tree, struct error *error);
void receiver_free(struct receiver *receiver);

/* What judges each process. Without one, none is judged, and no exec is followed. */
void receiver_set_launcher(struct receiver *receiver, const struct launcher *launcher);

/* What answers the agent's questions, if the settings want results. */
void receiver_set_locator(struct receiver *receiver, struct result_locator locator);

/* Without this, what is exec'd runs untraced. */
void receiver_follow_execs(struct receiver *receiver, struct exec_planner planner,
                           const char *first_path);

struct doorbell *receiver_doorbell(const struct receiver *receiver);

/* Those of the first program. */
struct control *receiver_control(const struct receiver *receiver);
int receiver_control_segment(const struct receiver *receiver);

/* Delivers what is published. Fails if a new thread or process cannot have its segments. */
bool receiver_poll(struct receiver *receiver, struct error *error);

/* Sleeps, briefly, unless the doorbell has rung since the last poll began. */
void receiver_wait(struct receiver *receiver);

/* Whether every traced process has ended. */
bool receiver_is_idle(const struct receiver *receiver);

/* Once the processes are dead: delivers the rest, and ends every thread. */
void receiver_finish(struct receiver *receiver);

bool receiver_is_damaged(const struct receiver *receiver);

/* A bit for each hermetic_leak of the processes that have ended. */
uint32_t receiver_leaks(const struct receiver *receiver);

/* Of the images that have ended. */
const struct shortfalls *receiver_shortfalls(const struct receiver *receiver);

#endif
