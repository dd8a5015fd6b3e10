#include "sim/engine/bandwidth.h"

#include "base/hot.h"
#include "sim/model/counters.h"

#include <glib.h>
#include <math.h>

enum {
    PERIOD_BITS = 11,
    PERIOD_TICKS = 1 << (PERIOD_BITS + TICK_BITS),
};

void bandwidth_init(struct bandwidth *bandwidth, const struct cpu_parameters *cpu)
{
    double rate = fmax(cpu->shared_memory_bytes_per_cycle, cpu->memory_bytes_per_cycle);
    bandwidth->line_ticks = ticks_of(cpu->line_bytes / rate);
}

uint64_t bandwidth_book(struct bandwidth *bandwidth, uint64_t start, uint64_t end, uint64_t lines)
{
    uint64_t first = start >> PERIOD_BITS, last = later(start, end) >> PERIOD_BITS;
    uint64_t ticks = lines * bandwidth->line_ticks, waiting = 0, booked = 0;
    for (uint64_t period = first;; period++) {
        struct booking *booking = &bandwidth->bookings[period % BANDWIDTH_PERIODS];
        if (booking->period != period)
            *booking = (struct booking){period, 0};
        uint64_t due = ticks;
        if (period < last)
            due = (uint64_t)((double)ticks * (double)(((period + 1) << PERIOD_BITS) - start) /
                             (double)(end - start));
        waiting += due - booked;
        booked = due;
        uint64_t taken = MIN(waiting, PERIOD_TICKS - booking->ticks);
        booking->ticks += taken;
        waiting -= taken;
        if (period >= last && !waiting)
            return period == last ? 0 : (period << PERIOD_BITS) + (booking->ticks >> TICK_BITS);
    }
}
