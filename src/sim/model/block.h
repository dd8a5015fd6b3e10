/* A plan, laid out for the model's inner loops. Each half has its own part, in its own memory, and
 * keeps its charges there. */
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

struct core_uop {
    struct uop uop;
    uint64_t dependency_ticks, port_ticks;
};

struct rare_ticks {
    uint64_t memory, other;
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
    uint64_t frontend_ticks, mispredict_ticks;
    struct rare_ticks *rare; /* by instruction */
    uint32_t last_claims;    /* on scheduled ports, after its last UOP_ROB_CHECK */
    uint32_t exit_ticks;     /* of prediction, if it ends in a call */
    uint16_t line_crossings;
    uint8_t first_line_uops, last_line_uops; /* 0 unless the micro-op cache may reread a line */
    uint16_t inner_uops, inner_rereads;      /* in the lines between those two */
    bool is_counted;
    uint8_t first_shape; /* each micro-op has that of the next */
    struct core_uop uops[];
};

/* Start with all zeros. */
struct block_memory {
    struct arena lookup, core, lookup_counters, core_counters;
};

void block_memory_free(struct block_memory *memory);

/* A block that is not counted takes its time like any other, but no thread's tally includes it. */
struct block *block_new(struct block_memory *memory, const struct cpu_parameters *cpu,
                        const struct plan *plan, bool is_counted);

/* Fills in a tally for each instruction, once the core has finished the block's `executions`. */
void block_read_counters(const struct block *block, const struct cpu_parameters *cpu,
                         uint64_t executions, struct instruction_counters *by_instruction);

static inline uint64_t slot_ticks_of(const struct cpu_parameters *cpu)
{
    return ticks_of(1 / cpu->rename_width);
}

#endif
