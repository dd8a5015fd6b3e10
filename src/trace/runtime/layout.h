/* Where the program's memory lies. takt chooses, so that addresses are the same in every run, and
 * the same as under QEMU 7.2. A program that cannot run at those gets Linux's order instead, and
 * but for huge reservations 0x550000000000..0x568000000000, which ASan, TSan and MSan accept. */
#ifndef TAKT_TRACE_RUNTIME_LAYOUT_H
#define TAKT_TRACE_RUNTIME_LAYOUT_H

#include "trace/runtime/layout_needs.h"

#include <stdbool.h>
#include <stdint.h>

#define PAGE_BYTES UINT64_C(4096)
#define LAYOUT_RANDOM_PAGE UINT64_C(0x567f00100000)
#define LAYOUT_END UINT64_C(0x7ffffffff000)

static inline uint64_t page_floor(uint64_t address)
{
    return address & -PAGE_BYTES;
}

static inline uint64_t page_ceiling(uint64_t address)
{
    return page_floor(address + PAGE_BYTES - 1);
}

struct layout {
    bool is_qemus;
    uint64_t program, program_end; /* the heap follows it */
    uint64_t stack_top, stack_room;
};

extern struct layout layout;

/* Before anything is mapped. `start` is where the program must lie, or 0 if it can move. */
void layout_choose(struct layout_needs needs, uint64_t start, uint64_t bytes);

/* After the interpreter is mapped. */
void layout_finish_loading(void);

static inline bool layout_is_stack(uint64_t address)
{
    return address < layout.stack_top && address >= layout.stack_top - layout.stack_room;
}

/* The program shares the runtime's address space. */
static inline void *as_pointer(uint64_t address)
{
    return (void *)address; /* NOLINT(performance-no-int-to-ptr) */
}

struct placement {
    uint64_t hint, bytes, alignment;
    bool is_low; /* for MAP_32BIT */
    /* Maps at just that address, or gives -EEXIST if something is there. */
    int64_t (*map)(uint64_t address, const void *context);
    const void *context;
};

/* Finds room. Returns what `map` did there, or -ENOMEM. */
int64_t layout_place(const struct placement *placement);

#endif
