/* A plan, laid out for the model's inner loops. Each half has its own part, in its own memory. A
 * block is constant, and has counters for each context that it runs in. */
#ifndef TAKT_SIM_MODEL_BLOCK_H
#define TAKT_SIM_MODEL_BLOCK_H

#include "base/arena.h"
#include "sim/model/counters.h"
#include "sim/model/lookup_block.h"
#include "sim/model/plan.h"

/* Which of the tuned path's routines times a micro-op. As bits, they keep the compiler from making
 * a jump table, which hosts predict worse than a few branches. */
enum shape {
    SHAPE_OTHER = 0,      /* left to the plain path */
    SHAPE_PLAIN = 1 << 0, /* this and the next have at most two sources */
    SHAPE_LOAD = 1 << 1,
    SHAPE_END = 1 << 2, /* after a block's last micro-op */
    SHAPE_STORE = 1 << 3,
    SHAPE_THREE_SOURCES = 1 << 4,
    SHAPE_ROB_CHECK = 1 << 5,
    SHAPE_HELD = 1 << 6,
};

enum {
    DEPENDENCE_BITS = 14 /* of a hash of a load's address; so many that loads seldom share one */
};

enum fetch_kind {
    FETCH_CACHED, /* from the micro-op cache */
    FETCH_AGAIN,  /* from there, straight after itself */
    FETCH_DECODED,
    FETCH_KINDS
};

struct core_block {
    uint32_t uop_count;
    uint32_t slots;
    uint32_t fetch_ticks[FETCH_KINDS];
    uint32_t fetch_lags[FETCH_KINDS]; /* by which that takes longer than to dispatch it */
    uint32_t last_claims;             /* on scheduled ports, after its last UOP_ROB_CHECK */
    uint32_t exit_ticks;              /* of prediction, if it ends in a call */
    uint16_t line_crossings;
    uint8_t last_integer_results, last_vector_results; /* after its last UOP_ROB_CHECK */
    uint8_t first_line_uops, last_line_uops; /* 0 unless the micro-op cache may reread a line */
    uint16_t inner_uops, inner_rereads;      /* in the lines between those two */
    uint8_t first_shape;                     /* each micro-op has that of the next */
    struct uop uops[];
};

/* The ticks that were charged to a micro-op. The last are its memory's, or its draining's. */
struct uop_counters {
    uint64_t dependency, ports, rare;
};

/* Where the core half counts a block's executions in one context. */
struct core_counters {
    const struct core_block *block;
    uint64_t frontend, mispredict;
    bool is_counted;
    struct uop_counters uops[];
};

/* Likewise for the lookup half. A block that is not counted takes its time like any other, but no
 * thread's counters include it. */
struct block_counters {
    const struct block *block;
    struct core_counters *core;
    struct rare_counters {
        struct core_counters *step;
        uint64_t step_executions;
        const void *owner; /* the engine's own name for the block */
        bool is_counted;
        uint64_t events[][EVENT_COUNT]; /* by instruction */
    } *rare;
};

/* Start with all zeros. */
struct block_memory {
    struct arena lookup, core, rare;
    size_t state_bytes;
};

void block_memory_free(struct block_memory *memory);

const struct block *block_new(struct block_memory *memory, const struct cpu_parameters *cpu,
                              const struct plan *plan);
struct block_counters *block_counters_new(struct block_memory *memory, const struct block *block,
                                          bool is_counted);

/* Fills in each instruction's, once the core has finished the block's `executions`. */
void block_read_counters(const struct block_counters *counters, const struct cpu_parameters *cpu,
                         uint64_t executions, struct instruction_counters *by_instruction);

static inline uint64_t slot_ticks_of(const struct cpu_parameters *cpu)
{
    return ticks_of(1 / cpu->rename_width);
}

#endif
