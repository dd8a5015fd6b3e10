/* A block of code as the model takes it: micro-ops, with what they need and what they hold. */
#ifndef TAKT_SIM_MODEL_PLAN_H
#define TAKT_SIM_MODEL_PLAN_H

#include "machine/cpu/parameters.h"
#include "machine/isa/instruction.h"

#include <math.h>

/* A port that is never busy, for work that needs none. */
#define PORT_FREE (UINT32_C(1) << 31)

/* The lowest ports are those for loads and stores. */
static inline unsigned memory_port_count(const struct cpu_parameters *cpu)
{
    double min = fmax(cpu->loads_per_cycle, cpu->stores_per_cycle);
    return (unsigned)fmin(fmax(cpu->accesses_per_cycle, min),
                          cpu->loads_per_cycle + cpu->stores_per_cycle);
}

/* The ports whose micro-ops fill the scheduler, given those that compute. */
static inline uint32_t waiting_ports(const struct cpu_parameters *cpu, uint32_t scheduled)
{
    return scheduled | (cpu->schedules_accesses ? (UINT32_C(1) << memory_port_count(cpu)) - 1 : 0);
}

static inline bool binds_round_robin(const struct cpu_parameters *cpu)
{
    return cpu->binds_ports && !cpu->in_order;
}

enum {
    /* A count of claims has those on the vector queue's ports again, from this bit up. */
    VECTOR_CLAIMS_SHIFT = 16
};

/* How many loads, or stores, an instruction that has any makes. */
static inline unsigned access_parts(const struct cpu_parameters *cpu,
                                    const struct instruction *instruction)
{
    if (instruction->elements)
        return instruction->elements;
    return instruction->is_wide && instruction->access_bytes == WIDE_BYTES && cpu->double_pumps ? 2
                                                                                                : 1;
}

enum uop_kind {
    UOP_PLAIN,
    UOP_LOAD, /* its latency is added to that of the memory that serves it. A prefetch is one too */
    UOP_STORE, /* its first source is its data, and the others make its address */
    UOP_HELD,  /* takes its ports `hold` times: an unpipelined unit, or a run of like micro-ops */
    UOP_ATOMIC,
    UOP_SERIALISE,
    UOP_STORE_FENCE,
    UOP_MICROCODE, /* nothing is dispatched until it is done */
    UOP_ROB_CHECK, /* the model's own: a place in a long block where it looks for a full ROB */
};

struct uop {
    uint32_t ports; /* it issues on any one of these */
    union {
        uint32_t
            preferred; /* those of them that it tries first, as its neighbours need the others */
        uint32_t port_group; /* or, where ports are bound round-robin, its port group */
        uint32_t claims; /* or, of a UOP_ROB_CHECK, those on scheduled ports since the last one */
    };
    uint8_t reads[3];
    uint8_t writes[2];
    uint8_t kind : 7;
    bool leads : 1; /* in order: it can only be the first to issue in a cycle */
    uint8_t slots;  /* of the rename width and the ROB; on its instruction's last micro-op */
    union {
        uint8_t hold;
        uint8_t integer_results; /* of a UOP_ROB_CHECK: registers taken since the last one */
    };
    uint8_t next_shape; /* the core's own: see block.h */
    union {
        uint8_t slack;     /* in order: cycles that it can wait without holding up those behind */
        uint8_t port_wait; /* where ports are bound round-robin: cycles that it waits for its own */
        uint8_t vector_results; /* as `integer_results` */
    };
    int16_t latency; /* negative where it stands for a source that may come late */
    uint16_t instruction;
    uint16_t dependence_entry; /* the core's own: a load's, in the memory-dependence predictor */
};

struct planned_instruction {
    const struct instruction *instruction;
    uint8_t slots;        /* 0 if it is fused with the one before */
    uint8_t decoded_uops; /* the same, before the renamer splits any */
};

struct plan {
    uint64_t address;
    uint32_t scheduled;    /* the ports whose micro-ops wait in the scheduler */
    uint32_t vector_queue; /* those of them that also count against `vector_scheduler` */
    const struct planned_instruction *instructions;
    unsigned instruction_count;
    /* In order. An instruction has a UOP_LOAD for each part that it loads, and later a UOP_STORE
     * for each that it stores. A repeated string instruction has neither: its accesses go to
     * `steps`. */
    const struct uop *uops;
    unsigned uop_count;
    /* What a repeated string instruction, always the block's last, does for each line or element.
     */
    const struct uop *steps;
    unsigned step_count;
    bool is_in_executable;
    bool ignores_branch; /* the next block follows it as if it were straight-line code */
    /* If not 0, a harness's loop branch ends so many bytes after the block. It costs nothing, but
     * joins the predictor's history. */
    unsigned harness_bytes;
};

#endif
