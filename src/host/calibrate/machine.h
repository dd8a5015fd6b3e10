/* What the processor and the kernel say of this machine, before anything is measured. */
#ifndef TAKT_HOST_CALIBRATE_MACHINE_H
#define TAKT_HOST_CALIBRATE_MACHINE_H

#include "base/error.h"
#include "host/measure/cores.h"

/* The CPU that stands for a kind of this machine's cores; NULL if LLVM does not know it. */
const char *machine_core_name(const struct core_kind *kind);

/* The same, for the cores that takt times code on. */
const char *machine_cpu_name(void);

struct machine {
    char name[64];       /* the maker's */
    char identity[256];  /* differs between processors that would calibrate differently */
    const char *nearest; /* the CPU to start from */
    bool is_known;       /* else that one is a guess */
    /* The allowed CPUs of one kind: on a hybrid processor, the performance cores if it can be. */
    cpu_set_t cores;
};

/* Fails on an architecture that has no probes. */
bool machine_identify(struct machine *host, struct error *error);

#endif
