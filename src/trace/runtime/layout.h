/* Where the program's memory lies. takt chooses, so that addresses are the same in every run. All
 * but huge reservations lie in 0x550000000000..0x568000000000, which ASan, TSan and MSan accept. */
#ifndef TAKT_TRACE_RUNTIME_LAYOUT_H
#define TAKT_TRACE_RUNTIME_LAYOUT_H

#include <stdbool.h>
#include <stdint.h>

#define PAGE_BYTES UINT64_C(4096)
#define LAYOUT_PIE UINT64_C(0x555555554000) /* the heap follows the program */
#define LAYOUT_STACK_TOP UINT64_C(0x567f00000000)
#define LAYOUT_STACK_ROOM (UINT64_C(256) << 30)
#define LAYOUT_RANDOM_PAGE (LAYOUT_STACK_TOP + (1 << 20))
#define LAYOUT_END UINT64_C(0x7ffffffff000)

static inline uint64_t page_floor(uint64_t address)
{
    return address & -PAGE_BYTES;
}

static inline uint64_t page_ceiling(uint64_t address)
{
    return page_floor(address + PAGE_BYTES - 1);
}

static inline bool layout_is_stack(uint64_t address)
{
    return address < LAYOUT_STACK_TOP && address >= LAYOUT_STACK_TOP - LAYOUT_STACK_ROOM;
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

/* Finds room, from the top down as Linux does. Returns what `map` did there, or -ENOMEM. */
int64_t layout_place(const struct placement *placement);

#endif
