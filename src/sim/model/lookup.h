/* The model's first half: one thread's way through its caches and its predictor. */
#ifndef TAKT_SIM_MODEL_LOOKUP_H
#define TAKT_SIM_MODEL_LOOKUP_H

#include "sim/model/block.h"
#include "sim/model/kernel_visit.h"
#include "trace/format/trace.h"

struct lookup;

/* Where events go. When `next` passes `limit`, `flush` is called between two blocks and must reset
 * it. A block writes at most EVENTS_PER_BLOCK. */
struct event_writer {
    union event *next, *limit;
    void (*flush)(struct event_writer *writer);
};

enum {
    EVENTS_PER_BLOCK = (TRACE_MAX_INSTRUCTIONS + 1) * MAX_ELEMENTS
};

struct lookup *lookup_new(const struct cpu_parameters *cpu, struct event_writer *writer);
void lookup_free(struct lookup *lookup);

/* Executes a block, whose access words (trace/format/trace.h) start at `words`. Returns the block
 * word that must follow them. */
const uint64_t *lookup_execute(struct lookup *lookup, struct block_counters *counters,
                               const uint64_t *words);

/* The same for more iterations of the repeated string instruction that ended the last block. */
const uint64_t *lookup_repeat(struct lookup *lookup, const uint64_t *words);

/* These two only warm the caches, the TLBs and the predictor. They write no events, charge no
 * misses and number no stores, so the core need not know of them. */
const uint64_t *lookup_warm(struct lookup *lookup, struct block_counters *counters,
                            const uint64_t *words);
const uint64_t *lookup_warm_repeat(struct lookup *lookup, const uint64_t *words);

/* Those of counted blocks, by enum counted_event. */
const uint64_t *lookup_events(const struct lookup *lookup);

/* Keeps the line of code in the outer caches. */
void lookup_warm_code(struct lookup *lookup, uint64_t address);

/* Comes between two blocks. */
struct kernel_misses lookup_visit_kernel(struct lookup *lookup, const struct kernel_visit *visit);

#endif
