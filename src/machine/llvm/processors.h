/* The 64-bit processors that LLVM knows by name, and what it knows of each. */
#ifndef TAKT_MACHINE_LLVM_PROCESSORS_H
#define TAKT_MACHINE_LLVM_PROCESSORS_H

#include "base/error.h"
#include "machine/isa/arch.h"

struct processors;

/* Valid until its `processors` is closed, but its strings are never freed. */
struct processor {
    const char *name;
    /* The processor that its scheduling tables were written for. One that LLVM has no tables for
     * is given those of a plain out-of-order core. */
    const char *model;
    /* These come from the tables of `model`. */
    bool in_order;
    unsigned issue_width, buffer_size, load_latency, mispredict_penalty;
    const struct processors *owner;
    size_t llvm_index;
};

struct processors *processors_open(const struct arch *arch, struct error *error);
void processors_close(struct processors *processors);

/* NULL past the last. */
const struct processor *processors_at(const struct processors *processors, size_t index);
/* In any letter case; NULL if there is none. */
const struct processor *processors_find(const struct processors *processors, const char *name);

/* `feature` is an extension or a tuning flag, as in -mattr. False if this LLVM has no such name. */
bool processor_has(const struct processor *processor, const char *feature);

#endif
