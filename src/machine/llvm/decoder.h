/* LLVM's disassembler and one CPU's scheduling model, as they are. */
#ifndef TAKT_MACHINE_LLVM_DECODER_H
#define TAKT_MACHINE_LLVM_DECODER_H

#include "base/error.h"
#include "machine/isa/arch.h"

struct decoder;

enum {
    SCHEDULE_MAX_USES = 12,
    DECODER_MAX_UNITS = 64,
};

/* Holds any one of `units`, a bit for each, for so many cycles. */
struct unit_use {
    uint64_t units;
    unsigned cycles;
};

struct schedule {
    bool is_known;
    unsigned uops;
    unsigned latency;      /* of its main result */
    unsigned read_advance; /* the longest that any source may be late */
    unsigned use_count;
    struct unit_use uses[SCHEDULE_MAX_USES];
};

struct decoder *decoder_new(const struct arch *arch, const char *llvm_cpu, struct error *error);
void decoder_free(struct decoder *decoder);

/* Decodes the instruction at the start of `bytes`, with its prefixes. False if there is no whole
 * one. `raw` points into `bytes`. */
bool decoder_decode(struct decoder *decoder, unsigned mode, const uint8_t *bytes, size_t size,
                    struct raw_instruction *raw, struct schedule *schedule);

/* Where the direct branch at `address` goes; 0 if LLVM cannot tell. */
uint64_t decoder_target(struct decoder *decoder, unsigned mode, const uint8_t *bytes, size_t size,
                        uint64_t address);

/* The bytes that the instruction's memory operand covers; 0 if LLVM does not say. */
unsigned decoder_access_bytes(struct decoder *decoder, unsigned mode, const uint8_t *bytes,
                              size_t size);

/* The schedule of an opcode whose operands are all different. False if there is no such opcode. */
bool decoder_schedule_of(struct decoder *decoder, const char *opcode, struct schedule *schedule);

unsigned decoder_unit_count(const struct decoder *decoder);
const char *decoder_unit_name(const struct decoder *decoder, unsigned unit);

/* How much of the model's work can be done by this unit and few others. */
double decoder_unit_demand(const struct decoder *decoder, unsigned unit);

#endif
