#include "host/calibrate/opcodes_ports.h"

#include <math.h>
#include <string.h>

/* Schedulers fall short of the best sharing, so a mix may well be slower than predicted. */
static const double WEIGHT_OF_SLOWER = 0.6;
/* Of two explanations that are about as good, the simpler wins. */
static const double COST_OF_A_UOP = 0.1;

double ports_cycles(const struct port_use *uses, unsigned count)
{
    double max = 0;
    for (unsigned subset = 1; subset < 1U << count; subset++) {
        uint32_t ports = 0;
        unsigned cycles = 0;
        for (unsigned i = 0; i < count; i++) {
            ports |= subset >> i & 1 ? uses[i].ports : 0;
            cycles += subset >> i & 1 ? uses[i].cycles : 0;
        }
        max = fmax(max, (double)cycles / __builtin_popcount(ports));
    }
    return max;
}

double ports_misfit(const struct timing *timing, const struct port_mix *mixes, unsigned count)
{
    struct port_use uses[SCHEDULE_MAX_USES + 1];
    memcpy(uses, timing->uses, sizeof timing->uses);
    double misfit = 0;
    for (const struct port_mix *mix = mixes; mix < mixes + count; mix++) {
        bool has_blockers = mix->blockers.cycles;
        uses[timing->use_count] = mix->blockers;
        double predicted = fmax(mix->floor, ports_cycles(uses, timing->use_count + has_blockers));
        double uops = (mix->cycles - predicted) *
                      (has_blockers ? __builtin_popcount(mix->blockers.ports) : 3 / mix->cycles);
        misfit += uops * uops * (uops > 0 ? WEIGHT_OF_SLOWER : 1);
    }
    return misfit;
}

struct search {
    const struct port_mix *mixes;
    unsigned count;
    struct timing trying, best;
    double min;
};

/* Tries each number of micro-ops on the ports of each blocker from `next` on. */
/* NOLINTNEXTLINE(misc-no-recursion): no deeper than there are mixes */
static void explore(struct search *search, unsigned next, unsigned uops, unsigned max_uops)
{
    struct timing *trying = &search->trying;
    double cost = ports_misfit(trying, search->mixes, search->count) + COST_OF_A_UOP * uops;
    if (cost < search->min) {
        search->min = cost;
        search->best = *trying;
    }
    for (; next < search->count; next++) {
        uint32_t ports = search->mixes[next].blockers.ports;
        for (unsigned more = 1; ports && uops + more <= max_uops; more++) {
            trying->uses[trying->use_count++] = (struct port_use){ports, more};
            explore(search, next + 1, uops + more, max_uops);
            trying->use_count--;
        }
    }
}

struct timing ports_infer(const struct port_mix *mixes, unsigned count, unsigned max_uops)
{
    struct search search = {.mixes = mixes, .count = count, .min = INFINITY};
    explore(&search, 0, 0, MIN(max_uops, MAX_INFERRED_UOPS));
    return search.best;
}
