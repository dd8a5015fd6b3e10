/* What an instruction's computation costs on one CPU: LLVM's tables, corrected. */
#ifndef TAKT_SIM_DECODE_TIMING_H
#define TAKT_SIM_DECODE_TIMING_H

#include "machine/cpu/cpu.h"
#include "machine/llvm/decoder.h"

struct port_use {
    uint32_t ports;
    unsigned cycles;
};

struct timing {
    bool is_modelled; /* if not, the rest is a default */
    uint8_t slots;
    uint8_t use_count;
    uint8_t accumulator_latency; /* 0 leaves it to LLVM's tables */
    uint8_t slack;               /* see struct uop */
    bool leads;
    uint8_t regions; /* see forwarding.h; 0 for an instruction that they do not concern */
    int16_t latency; /* of a transfer, what it adds to a plain load's */
    struct port_use uses[SCHEDULE_MAX_USES];
};

enum {
    MAX_PORTS = 31,
    MAX_HOLD = 255,
};

struct timing_tables {
    const struct cpu *cpu;
    struct decoder *decoder;
    uint32_t unit_ports[DECODER_MAX_UNITS]; /* 0 for a memory unit */
    char port_names[MAX_PORTS][24];
    unsigned port_count;
    uint32_t loads, vector_loads, wide_loads, stores, integers, vectors, branches;
    uint32_t narrow_only; /* vector ports that 512-bit code closes, as Intel's port 1 */
    bool llvm_double_pumps;
    /* Those that compute; not a divider, whose micro-op waits for one of them. */
    uint32_t scheduled, vector_queue;
    uint32_t divider;                           /* for the models that have none of their own */
    uint32_t sequencer;                         /* of microcode: it runs one routine at a time */
    struct fallbacks *fallbacks;                /* see correct.h */
    struct change_index *changes;               /* the description's */
    unsigned load_latency, vector_load_latency; /* LLVM's, which its entries include */
};

/* Clear the tables even if this fails. */
bool timing_tables_init(struct timing_tables *tables, const struct cpu *cpu,
                        struct decoder *decoder, struct error *error);
void timing_tables_clear(struct timing_tables *tables);

/* `own` is the instruction's own entry in LLVM's tables. */
struct timing timing_of(const struct timing_tables *tables, const struct instruction *instruction,
                        const struct schedule *own);

#endif
