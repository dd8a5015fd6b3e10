/* SPDX-License-Identifier: MIT */
#include "trace/agent/addresses.h"

#include <stdatomic.h>
#include <unistd.h>

#define FIRST_CHOICE UINT64_C(0x100000000000)
#define ROOM_FOR_HEAP (UINT64_C(4) << 30)

static _Atomic uint64_t next_choice = FIRST_CHOICE;

struct address_range addresses_take(uint64_t hint, uint64_t bytes)
{
    /* Later QEMUs give such a hint for a position-independent program, which brk then extends. */
    uint64_t gap = hint >= ADDRESSES_END ? ROOM_FOR_HEAP : 0;
    uint64_t page = (uint64_t)getpagesize(), step = (bytes + page - 1) / page * page + gap;
    uint64_t start = atomic_fetch_add(&next_choice, step);
    return (struct address_range){start, start + step};
}

void addresses_give_back(struct address_range range)
{
    atomic_compare_exchange_strong(&next_choice, &range.end, range.start);
}
