/* The threads of one image, on the lookup half's side. It gathers their events into chunks for the
 * weave, and turns what they wait for into points. Where it cuts depends on their trace alone. */
#ifndef TAKT_SIM_ENGINE_WEAVE_FEED_H
#define TAKT_SIM_ENGINE_WEAVE_FEED_H

#include "sim/engine/fast_engine.h"

/* `first` is to join it. */
struct weave_feed *weave_feed_new(struct fast_thread *first);

/* It goes on until its threads have ended too. */
void weave_feed_release(struct weave_feed *feed);

void weave_feed_join(struct weave_feed *feed, struct fast_thread *thread);

/* Where the events of the thread that was resumed last go. */
struct event_writer *weave_feed_writer(struct weave_feed *feed);

/* These are for a thread that has joined, as in struct engine_methods. */
void weave_feed_resume(struct fast_thread *thread);
void weave_feed_tell(struct fast_thread *thread, enum thread_news news, uint64_t value);

/* For the thread that was resumed last. */
void weave_feed_call(struct fast_thread *thread, const struct strand_call *call);

/* A count by which sampled threads tell each other that they must all be timed. */
unsigned weave_feed_alarms(struct weave_feed *feed, bool raises);

/* Both complete its counters, which must have the lookup half's events. The first waits for that.
 * The second frees its core. */
void weave_feed_sync(struct fast_thread *thread);
void weave_feed_end_thread(struct fast_thread *thread);

#endif
