/* Finds out whether QEMU failed for lack of memory. */
#ifndef TAKT_TRACE_QEMU_QEMU_MEMORY_H
#define TAKT_TRACE_QEMU_QEMU_MEMORY_H

#include "base/error.h"
#include "trace/format/doorbell.h"

/* Fails if it did. `log` holds QEMU's stderr, and is -1 once the program has started. */
bool qemu_check_memory(const struct doorbell *doorbell, int log, struct error *error);

#endif
