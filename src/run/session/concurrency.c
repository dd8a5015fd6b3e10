#include "run/session/concurrency.h"

#include "base/texts.h"
#include "profile/doubts.h"
#include "sim/kernel/prices.h"
#include "sim/schedule/steps.h"

#include <math.h>

static bool doubts_selection(const struct cpu_estimate *estimate)
{
    return simulation_doubts(estimate->simulation, DOUBT_OF_SELECTION,
                             estimate->aggregation.totals.metrics[METRIC_INSTRUCTIONS]);
}

/* Of names. */
static GPtrArray *list_doubted_regions(const struct cpu_estimate *estimate)
{
    const struct region_map *map = estimate->simulation->code.regions;
    GPtrArray *names = g_ptr_array_new();
    for (unsigned i = 0; i < map->regions->len; i++) {
        const struct costs *costs = &g_array_index(estimate->aggregation.regions, struct costs, i);
        uint64_t counted = costs->metrics[METRIC_INSTRUCTIONS];
        if (counted && simulation_doubts(estimate->simulation, doubt_of_region(i), counted))
            g_ptr_array_add(names, (char *)region_numbered(map, i)->name);
    }
    return names;
}

void concurrency_warn(const struct cpu_estimate *estimate, GPtrArray *warnings)
{
    const char *why = estimate->simulation->is_unordered
                          ? "uses threads, and the trace does not tell which of them work for it"
                          : "hands work to, or waits for, threads or goroutines that are not its "
                            "own, and takt cannot tell whose work they do";
    g_autoptr(GPtrArray) regions = list_doubted_regions(estimate);
    if (doubts_selection(estimate))
        texts_add(warnings, "the selection %s; that work is left out, so no limit is judged", why);
    else if (regions->len)
        texts_add(warnings,
                  "the region '%s'%s %s; that work is left out of it, so no limit on it is judged",
                  (const char *)regions->pdata[0], regions->len > 1 ? ", among others," : "", why);
}

void concurrency_write_doubts(const struct cpu_estimate *estimate, struct draft *draft)
{
    g_autoptr(GPtrArray) regions = list_doubted_regions(estimate);
    if (doubts_selection(estimate))
        doubts_write(draft, NULL);
    for (unsigned i = 0; i < regions->len; i++)
        doubts_write(draft, regions->pdata[i]);
}

void concurrency_close_schedule(const struct cpu_estimate *estimate)
{
    const struct simulation *simulation = estimate->simulation;
    for (unsigned i = 0; simulation->schedule && i < simulation->threads->len; i++)
        schedule_set_busy(((struct simulated_thread *)simulation->threads->pdata[i])->schedule,
                          estimate->aggregation.thread_costs[i].metrics[METRIC_CYCLES]);
}

bool concurrency_knows_elapsed(const struct cpu_estimate *estimate)
{
    const struct simulation *simulation = estimate->simulation;
    return simulation->schedule && !simulation->is_unordered && !doubts_selection(estimate);
}

uint64_t concurrency_elapsed(const struct cpu_estimate *estimate, unsigned cores, double clock_ghz)
{
    /* A lone core goes straight from thread to thread. */
    double wake_cycles = cores == 1 ? 0 : wake_delay(&estimate->cpu->parameters);
    double nanoseconds = schedule_solve(estimate->simulation->schedule,
                                        (struct schedule_machine){cores, clock_ghz, wake_cycles});
    return (uint64_t)llround(fmin(nanoseconds, (double)(INT64_MAX / 2)));
}
