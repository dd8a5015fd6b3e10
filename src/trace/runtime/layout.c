#include "trace/runtime/layout.h"

#include "trace/agent/hermetic.h"
#include "trace/runtime/regions.h"

#include <errno.h>
#include <stddef.h>

#define GIBIBYTE (UINT64_C(1) << 30)
#define HUGE_RESERVATION (128 * GIBIBYTE)

struct area {
    uint64_t low, high;
};

static const struct area low_area = {GIBIBYTE, 2 * GIBIBYTE};
static const struct area usual_area = {0x556000000000, LAYOUT_STACK_TOP - LAYOUT_STACK_ROOM};
static const struct area spare_area = {4 * GIBIBYTE, 0x550000000000};
static const struct area last_area = {0x568000000000, 0x7e0000000000};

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
    if (hint && hint < limit && placement->bytes <= limit - hint) {
        int64_t result = placement->map(hint, placement->context);
        if (result >= 0)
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
