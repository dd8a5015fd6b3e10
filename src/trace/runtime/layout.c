#include "trace/runtime/layout.h"

#include "trace/agent/addresses.h"
#include "trace/agent/hermetic.h"
#include "trace/agent/host.h"
#include "trace/runtime/regions.h"

#include <errno.h>
#include <stddef.h>

#define GIBIBYTE (UINT64_C(1) << 30)
#define HUGE_RESERVATION (128 * GIBIBYTE)

#define LINUX_PROGRAM UINT64_C(0x555555554000)
#define LINUX_STACK_TOP UINT64_C(0x567f00000000)
#define STACK_ROOM (256 * GIBIBYTE)

#define QEMU_FIRST_MAPPING UINT64_C(0x4000000000)
#define QEMU_HEAP_BYTES (UINT64_C(32) << 20)
#define QEMU_CODE_BYTES (UINT64_C(128) << 20) /* for its translations */
#define QEMU_TABLE_BYTES (2 * PAGE_BYTES)     /* its guest's IDT and GDT */

struct area {
    uint64_t low, high;
};

static const struct area low_area = {GIBIBYTE, 2 * GIBIBYTE};
static const struct area usual_area = {0x556000000000, LINUX_STACK_TOP - STACK_ROOM};
static const struct area spare_area = {4 * GIBIBYTE, 0x550000000000};
static const struct area last_area = {0x568000000000, 0x7e0000000000};

struct layout layout;
static uint64_t next_mapping; /* QEMU maps upward, and never goes back */

void layout_choose(struct layout_needs needs, uint64_t start, uint64_t bytes)
{
    bool is_hermetic = host.settings.is_hermetic, is_heap_small = !start && !is_hermetic;
    layout.is_qemus = !needs.has_sanitizer && !(needs.moves_break && is_heap_small);
    layout.program = start ? start : layout.is_qemus ? QEMU_FIRST_MAPPING : LINUX_PROGRAM;
    layout.program_end = layout.program + bytes;
    layout.stack_top = LINUX_STACK_TOP;
    layout.stack_room = STACK_ROOM;
    if (!layout.is_qemus)
        return;
    if (is_hermetic)
        addresses_take(0, QEMU_CODE_BYTES);
    uint64_t guard = start ? QEMU_FIRST_MAPPING : layout.program_end + QEMU_HEAP_BYTES;
    next_mapping = is_hermetic ? ADDRESSES_STACK_TOP
                               : guard + PAGE_BYTES + page_ceiling(host.settings.stack_bytes);
    /* Just above the heap, a stack could not follow a limit that the program raises. */
    if (is_heap_small)
        return;
    layout.stack_top = next_mapping;
    if (layout.stack_room > layout.stack_top / 2)
        layout.stack_room = page_floor(layout.stack_top / 2);
}

void layout_finish_loading(void)
{
    next_mapping += QEMU_TABLE_BYTES;
}

/* Each way to place gives -EEXIST if it finds no room. */
static int64_t place_next(const struct placement *placement)
{
    uint64_t address = next_mapping;
    for (struct region taken;; address = taken.end) {
        address = (address + placement->alignment - 1) & -placement->alignment;
        if (address + placement->bytes > ADDRESSES_END)
            return -EEXIST;
        if (!regions_first(address, address + placement->bytes, &taken))
            break;
    }
    int64_t result = placement->map(address, placement->context);
    if (result != -ENOMEM)
        next_mapping = address + placement->bytes;
    return result;
}

static int64_t place_by_hermetic_rule(const struct placement *placement)
{
    struct address_range choice = addresses_take(placement->hint, placement->bytes);
    bool fits = choice.end <= ADDRESSES_END && choice.start % placement->alignment == 0;
    int64_t result = fits ? placement->map(choice.start, placement->context) : -EEXIST;
    if (result < 0)
        addresses_give_back(choice);
    return result;
}

/* From the top down, as Linux does. This uses addresses again, so it never runs out. */
static int64_t place_in(struct area area, const struct placement *placement)
{
    uint64_t padded = placement->bytes + placement->alignment - PAGE_BYTES;
    for (uint64_t step = PAGE_BYTES;; step *= 2) {
        uint64_t end = regions_highest_gap(area.low, area.high, padded);
        if (!end)
            return -EEXIST;
        uint64_t address = (end - placement->bytes) & -placement->alignment;
        int64_t result = placement->map(address, placement->context);
        if (result != -EEXIST)
            return result;
        /* The runtime's own memory is in the way, and the kernel chose where that lies. */
        hermetic_leak(LEAK_ADDRESSES);
        area.high = end > step ? end - step : 0;
    }
}

int64_t layout_place(const struct placement *placement)
{
    if (placement->bytes > LAYOUT_END)
        return -ENOMEM;
    uint64_t hint = page_floor(placement->hint);
    uint64_t limit = placement->is_low ? low_area.high : LAYOUT_END;
    bool is_as_qemu = layout.is_qemus && !placement->is_low;
    bool is_by_rule = is_as_qemu && host.settings.is_hermetic;
    if (hint && hint < limit && placement->bytes <= limit - hint &&
        (!is_by_rule || addresses_allow_hint(hint))) {
        int64_t result = placement->map(hint, placement->context);
        if (result >= 0 && hint == next_mapping)
            next_mapping += placement->bytes;
        if (result >= 0)
            return result;
    }
    if (hint ? is_by_rule : is_as_qemu) {
        int64_t result = hint ? place_by_hermetic_rule(placement) : place_next(placement);
        if (result != -EEXIST)
            return result;
    }
    bool is_huge = placement->bytes >= HUGE_RESERVATION;
    const struct area areas[] = {placement->is_low ? low_area
                                 : is_huge         ? spare_area
                                                   : usual_area,
                                 is_huge ? usual_area : spare_area, last_area};
    size_t count = placement->is_low ? 1 : sizeof areas / sizeof *areas;
    for (size_t i = 0; i < count; i++) {
        int64_t result = place_in(areas[i], placement);
        if (result != -EEXIST)
            return result;
    }
    return -ENOMEM;
}
