/* Kernels that go through memory, which is never unmapped: a probe's process is short-lived. */
#ifndef TAKT_HOST_CALIBRATE_WALKS_H
#define TAKT_HOST_CALIBRATE_WALKS_H

#include "host/calibrate/lab.h"

enum {
    LINE = 64,
    PAGE = 4096,
    WALK_STEPS = 16, /* lines in each iteration of a kernel */
};

enum page_size {
    SMALL_PAGES,
    HUGE_PAGES, /* where the system grants them */
};

uint8_t *walk_memory(struct lab *lab, size_t size, enum page_size pages);

/* One line out of every `stride` bytes, `count` times. */
struct lines {
    uint8_t *memory;
    size_t count, stride;
};

/* Each load gives the address of the next, in random order. */
struct kernel walk_chase(struct lab *lab, struct lines lines);

/* Independent loads, in random order. */
struct kernel walk_scatter(struct lab *lab, struct lines lines);

/* The same with prefetches. */
struct kernel walk_prefetch(struct lab *lab, struct lines lines);

/* Runs `step`, for i from 0 up, on each `iteration_bytes` at r15 in turn, and starts again. */
struct kernel walk_sweep(struct lab *lab, const void *start, size_t size, size_t iteration_bytes,
                         const char *step);

/* A load from each line in turn. The size is a multiple of an iteration's. */
struct kernel walk_stream(struct lab *lab, uint8_t *memory, size_t size);

/* Takes the lines out of every cache. */
void walk_flush(struct lab *lab, struct lines lines);

#endif
