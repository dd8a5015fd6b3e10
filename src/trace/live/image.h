/* The host's end of an image: one program in one process, from its fork or exec to its exit or its
 * next exec. Private to the receiver. */
#ifndef TAKT_TRACE_LIVE_IMAGE_H
#define TAKT_TRACE_LIVE_IMAGE_H

#include "base/error.h"
#include "trace/format/control.h"
#include "trace/live/code_reader.h"
#include "trace/live/file_numbers.h"

#include <glib.h>

struct process_image {
    const struct trace_sink *sink;
    struct block_numbers *numbers;
    struct file_numbers *files;
    struct result_locator locator;
    struct control *control;
    int control_segment;
    struct ring *code_ring;
    struct code_reader *code;
    GArray *threads; /* those that run, oldest first */
    void *forked;    /* the sink's handle for the first thread of a fork, until it has a ring */
    unsigned process;
    char *path;         /* of its executable */
    pid_t awaited_from; /* the process that is to attach it; 0 for the run's first image */
    char *refusal;      /* why its latest exec is not followed */
    bool follows_exec;  /* it began with one */
    bool holds_forked, has_successor, has_run, damaged;
};

/* `parent` is the image that it is forked from, or NULL. */
struct process_image *image_new(struct control_settings settings, const struct trace_sink *sink,
                                struct block_numbers *numbers, const struct process_image *parent,
                                struct error *error);
void image_free(struct process_image *image);

/* Gives the segment of a new thread's ring. */
bool image_add_thread(struct process_image *image, int *segment, struct error *error);

/* Starts the child's thread as a copy of the parent's that writes to `ring_segment`. */
void image_fork_thread(struct process_image *child, struct process_image *parent, int ring_segment);

/* Whether its process has let go of it, by exit or exec, or will never take it. */
bool image_has_ended(const struct process_image *image);

/* Delivers what is published; or if it has ended, all the rest, and the end of each thread. */
void image_drain(struct process_image *image, bool has_ended);

#endif
