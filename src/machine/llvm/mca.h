/* LLVM's MCA library, fed one instruction at a time. Its memory does not grow with the stream.
 *
 * Time is told in dispatch slots, of which a cycle has mca_width(). A slot belongs to the
 * instruction that fills it, and an empty one to the oldest instruction that has not retired. */
#ifndef TAKT_MACHINE_LLVM_MCA_H
#define TAKT_MACHINE_LLVM_MCA_H

#include "base/error.h"
#include "machine/isa/arch.h"

struct mca;      /* one CPU's tables */
struct mca_form; /* one encoding, as MCA sees it */
struct mca_core; /* one pipeline */

struct mca_slots {
    uint64_t filled, dependency, ports, other;
};

struct mca *mca_new(const struct arch *arch, const char *llvm_cpu, struct error *error);
void mca_free(struct mca *mca);

unsigned mca_width(const struct mca *mca);

/* The form lives as long as `mca`. NULL if LLVM cannot decode or schedule the instruction. */
struct mca_form *mca_describe(struct mca *mca, unsigned mode, const uint8_t *bytes, size_t size);
struct mca_form *mca_no_op(const struct mca *mca);
unsigned mca_form_uops(const struct mca_form *form);

struct mca_core *mca_core_new(const struct mca *mca);

/* `slots` is added to at any time until the core has finished. With NULL, the instruction runs
 * but is not charged. */
void mca_core_feed(struct mca_core *core, struct mca_form *form, struct mca_slots *slots);

/* Runs what is left, and frees the core. Returns the sum of all that it charged. */
uint64_t mca_core_finish(struct mca_core *core);

#endif
