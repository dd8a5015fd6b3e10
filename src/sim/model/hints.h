/* Where accesses with a cache hint go: prefetches, flushes, non-temporal stores and `dc zva`. */
#ifndef TAKT_SIM_MODEL_HINTS_H
#define TAKT_SIM_MODEL_HINTS_H

#include "machine/isa/instruction.h"
#include "sim/model/data_side.h"

enum {
    MAX_COMBINING_BUFFERS = 64
};

/* Start with all zeros but `capacity`. */
struct write_combining {
    unsigned capacity, count;
    uint64_t latest_line;
    struct combining_buffer {
        uint64_t line;
        uint64_t written;             /* a bit for each 64th of it */
    } buffers[MAX_COMBINING_BUFFERS]; /* the oldest first */
};

/* Each completes an access that starts as a plain hit. `instruction` is as for data_side_touch. */
void hints_prefetch(struct data_side *data, uint64_t instruction, enum cache_hint hint,
                    uint64_t address, struct access *access);
void hints_stream(struct data_side *data, struct write_combining *combining, uint64_t instruction,
                  uint64_t start, uint64_t end, struct access *access);
void hints_overwrite(struct data_side *data, uint64_t instruction, uint64_t start, uint64_t end,
                     struct access *access);

#endif
