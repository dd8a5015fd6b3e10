/* What the kernel's work costs, in cycles, while its code and all that it copies are in the nearer
 * caches. Misses come on top. */
#ifndef TAKT_SIM_KERNEL_PRICES_H
#define TAKT_SIM_KERNEL_PRICES_H

#include "machine/cpu/parameters.h"
#include "sim/kernel/page_work.h"
#include "trace/format/system_call.h"

#include <stdbool.h>

/* `blocks` is whether the thread had to give up its core, and be woken. */
double price_of_call(const struct cpu_parameters *cpu, const struct system_call *call,
                     const struct page_work *work, bool blocks);

/* What comes on top where each thread has a core: the call starts or wakes threads on idle ones, or
 * `was_woken` on its own. */
double price_of_waking(const struct cpu_parameters *cpu, const struct system_call *call,
                       bool was_woken);

/* The part of a wake-up's latency that is no thread's CPU time. */
double wake_delay(const struct cpu_parameters *cpu);

double price_of_fault(const struct cpu_parameters *cpu, enum fault_kind kind,
                      const struct page_work *work);

#endif
