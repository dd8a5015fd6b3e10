/* Stands in for running straight-line code: gives its accesses addresses that overlap where the
 * real ones must. Sums are followed exactly, and any other result is a hash of its inputs. */
#ifndef TAKT_SIM_STEADY_STATE_ADDRESSES_H
#define TAKT_SIM_STEADY_STATE_ADDRESSES_H

#include "sim/decode/decoded.h"

enum {
    REMEMBERED_STORES = 256
};

struct symbolic_value {
    uint64_t number;
    /* Its low bits mean something: it is a known distance from a pointer, which starts a line. */
    bool is_placed;
};

struct addresses {
    struct symbolic_value registers[REGISTER_COUNT];
    struct {
        uint64_t address;
        struct symbolic_value value;
    } stored[REMEMBERED_STORES];
};

void addresses_init(struct addresses *addresses, const struct arch *arch);

struct addressed_instruction {
    const struct decoded *decoded;
    struct footprint footprint;
    uint64_t end;        /* its offset in the code */
    uint64_t relocation; /* as in struct steady_code */
};

/* Executes the instruction, and gives the addresses of its load and its store. */
void addresses_step(struct addresses *addresses, const struct addressed_instruction *own,
                    struct symbolic_value *load, struct symbolic_value *store);

#endif
