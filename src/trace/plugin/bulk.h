/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Traces the instructions that clear or copy whole blocks of memory. QEMU does those with the
 * host's own pointers and reports no access, so their addresses are worked out from registers. */
#ifndef TAKT_TRACE_PLUGIN_BULK_H
#define TAKT_TRACE_PLUGIN_BULK_H

#include "trace/format/code.h"
#include "trace/plugin/qemu_api.h"

/* One of them, about to run. */
struct bulk {
    uint64_t bits;  /* its bytes, as a number in the guest's order */
    unsigned index; /* in its block */
};

struct bulk_arch {
    const char *stub; /* for integers_prepare */
    /* Whether it is one. It may restate `bits`, in at most 54 of them, for `trace`. */
    bool (*recognise)(uint64_t *bits, unsigned size, uint64_t address);
    void (*trace)(struct bulk instruction);
};

extern const struct bulk_arch bulk_s390x;

/* `target` is QEMU's name for the architecture. */
void bulk_prepare(const char *target);

void bulk_watch_block(struct qemu_plugin_tb *translated, const struct code_block_record *block,
                      uintptr_t guest_base);

/* For `trace`, which gives loads before stores. */
void bulk_access(struct bulk instruction, bool is_store, uint64_t address, uint64_t bytes);
const uint8_t *bulk_memory(uint64_t address);

#endif
