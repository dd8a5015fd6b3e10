/* Tells which misses a hardware prefetcher would have foreseen. It moves no lines itself: the core
 * starts such a miss early, and still charges its bandwidth. */
#ifndef TAKT_SIM_MODEL_PREFETCHER_H
#define TAKT_SIM_MODEL_PREFETCHER_H

#include <stdint.h>

enum {
    PREFETCH_STREAM_BITS = 6,
    PREFETCH_STRIDE_BITS = 7,
};

/* Start with all zeros. */
struct prefetcher {
    struct miss_stream {
        uint64_t line;
        int direction;
    } streams[1 << PREFETCH_STREAM_BITS]; /* by page */
    struct stride {
        uint64_t line;
        int64_t step;
    } strides[1 << PREFETCH_STRIDE_BITS]; /* by instruction */
};

/* Learns from a miss in level 1. Returns ACCESS_STREAMED, ACCESS_STRIDED or 0. */
unsigned prefetcher_observe(struct prefetcher *prefetcher, uint64_t instruction, uint64_t line,
                            unsigned page_line_bits);

#endif
