/* SPDX-License-Identifier: MIT */
/* The tracer's link to takt. */
#ifndef TAKT_TRACE_AGENT_HOST_H
#define TAKT_TRACE_AGENT_HOST_H

#include "trace/format/code.h"
#include "trace/format/control.h"
#include "trace/format/ring.h"

struct host {
    struct control *control;          /* NULL when this process is not traced */
    struct control_settings settings; /* a private copy */
    struct doorbell *doorbell;
};

extern struct host host;

bool host_connect(int control_segment);

/* One thread at a time makes the requests below. */
void host_lock_requests(void);
void host_unlock_requests(void);

/* Before a fork by the thread that writes to `ring_segment`; then in the parent, and in the child,
 * which inherits none of the parent's own segments. */
void host_prepare_child(int ring_segment);
void host_cancel_child(void); /* first, if the fork failed */
void host_release_child(void);
void host_become_child(void);

/* The attached control segment for the program in control->command, or NULL if it is refused. */
struct control *host_request_successor(void);

/* A ring for the calling thread, or NULL. */
struct ring *host_open_ring(int *segment);
void host_close_ring(struct ring *ring);

/* Publishes the words before `position`, and waits until `room` more fit. */
void host_publish(struct ring *ring, uint64_t position, uint64_t room);

/* Publishes the words before the event, and then that, which is the ring's `number`th. */
void host_send_event(struct ring *ring, uint64_t number, const struct ring_event *event);

/* Only while translating, which one thread at a time does. */
void host_send_code(const union code_record *record);

/* Likewise. Waits for the host to decode the instruction. */
struct result_place host_locate_result(const uint8_t *instruction, unsigned size);

#endif
