/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The plugin's link to takt. */
#ifndef TAKT_PLUGIN_HOST_H
#define TAKT_PLUGIN_HOST_H

#include "wire/code.h"
#include "wire/control.h"
#include "wire/ring.h"

struct host {
    struct control *control;          /* NULL when this process is not traced */
    struct control_settings settings; /* a private copy */
};

extern struct host host;

bool host_connect(int control_segment);

/* For a forked child, which does not inherit the shared memory. */
void host_forget(void);

/* A ring for the calling thread, or NULL. */
struct ring *host_open_ring(void);
void host_close_ring(struct ring *ring);

/* Publishes the words before `position`, and waits until `room` more fit. */
void host_publish(struct ring *ring, uint64_t position, uint64_t room);

/* Only while translating, which QEMU does in one thread at a time. */
void host_send_code(const union code_record *record);

/* Likewise. Waits for the host to decode the instruction. */
struct result_place host_locate_result(const uint8_t *instruction, unsigned size);

#endif
