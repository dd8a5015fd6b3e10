/* SPDX-License-Identifier: MIT */
/* The rule by which both tracers choose a hermetic program's addresses. */
#ifndef TAKT_TRACE_AGENT_ADDRESSES_H
#define TAKT_TRACE_AGENT_ADDRESSES_H

#include <stdbool.h>
#include <stdint.h>

/* Only the stack's bottom moves with its size. What is mapped next follows the top. */
#define ADDRESSES_STACK_TOP UINT64_C(0x80000000000)
/* From here up, Linux puts the tracer and its libraries. */
#define ADDRESSES_END UINT64_C(0x550000000000)

static inline bool addresses_allow_hint(uint64_t hint)
{
    return hint && hint < ADDRESSES_END;
}

struct address_range {
    uint64_t start, end;
};

/* For a mapping whose hint is absent, not allowed or taken. */
struct address_range addresses_take(uint64_t hint, uint64_t bytes);

/* If it could not be mapped there. */
void addresses_give_back(struct address_range range);

#endif
