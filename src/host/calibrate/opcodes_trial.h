/* The loops that show one form's costs, and what their times mean. */
#ifndef TAKT_HOST_CALIBRATE_OPCODES_TRIAL_H
#define TAKT_HOST_CALIBRATE_OPCODES_TRIAL_H

#include "host/calibrate/forms.h"
#include "host/calibrate/opcodes_ports.h"
#include "host/calibrate/opcodes_probe.h"

enum {
    PADDINGS = 4,
    MAX_BLOCKERS = MAX_MIXES - 1,
};

/* What the trials of all forms are read against. */
struct yardsticks {
    const struct cpu_parameters *cpu;
    struct opcode_probe *round_trip, *load, *vector_load;
    struct opcode_probe *padded[PADDINGS]; /* an instruction of one slot, among NOPs */
};

/* A form whose one micro-op is known to go to just these ports. */
struct blocker {
    const struct opcode_form *form;
    uint32_t ports;
};

/* A probe that it does not have is NULL. */
struct trial {
    const struct opcode_form *form;
    struct opcode_probe *chain, *copies, *padded;
    unsigned padding;
    bool takes_one_slot;       /* as is known without padding */
    const struct trial *alike; /* whose contests stand for its own, or NULL */
    unsigned contest_count;
    struct contest {
        struct opcode_probe *probe;
        uint32_t ports;
        unsigned blockers; /* for each copy of the form */
    } contests[MAX_BLOCKERS];
};

/* What is unknown is negative. */
struct form_costs {
    int latency, slots; /* the slots are all that it takes, with those of its access */
    double throughput;
    /* What the slots and the ports of its access allow, however few its other micro-ops. */
    double floor;
    unsigned mix_count;
    struct port_mix mixes[MAX_MIXES]; /* the first is the form alone */
};

/* `plain` is a form of one slot. */
void yardsticks_start(struct yardsticks *yardsticks, struct opcode_prober *prober,
                      const struct forms *forms, const struct opcode_form *plain);

/* Each adds probes. The later two need the readings of the first. */
void trial_start(struct trial *trial, struct opcode_prober *prober);
void trial_pad(struct trial *trial, struct opcode_prober *prober,
               const struct yardsticks *yardsticks, const struct decoded *modelled);
void trial_contest(struct trial *trial, struct opcode_prober *prober,
                   const struct yardsticks *yardsticks, struct blocker blocker);

bool trial_faults(const struct trial *trial);
bool trial_is_stable(const struct trial *trial);

/* Negative if it is unknown. */
double trial_throughput(const struct trial *trial);

struct form_costs trial_costs(const struct trial *trial, const struct yardsticks *yardsticks,
                              const struct instruction *instruction);

#endif
