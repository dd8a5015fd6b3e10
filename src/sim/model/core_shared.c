#include "sim/model/core_shared.h"

#include "sim/model/core_state.h"

#include <glib.h>

const union event *core_run_slice(struct core *core, const union event *events,
                                  const union event *end)
{
    core->left = end;
    core_run(core, events, end);
    return g_steal_pointer(&core->left);
}

void core_run_block(struct core *core, const union event *events)
{
    core_run(core, events, events + 1);
}

const struct core_block *core_block_of(uint64_t fetch_event)
{
    return counters_in((union event){.fetch_event = fetch_event})->block;
}

struct core_times core_times(const struct core *core)
{
    return (struct core_times){core->pipeline.dispatch >> TICK_BITS,
                               core->pipeline.retire >> TICK_BITS, core->committed >> TICK_BITS};
}

uint64_t core_counted_ticks(const struct core *core)
{
    return core->counted.ticks +
           (core->is_counting ? core->pipeline.retire - core->counters.ticks : 0);
}

void core_await_line(struct core *core, struct access *access, uint64_t arrival)
{
    core->line_due = later(core->line_due, arrival << TICK_BITS);
    core->mshrs.lines[access->line] = arrival << 2;
    if (access->store < NO_STORE) {
        access->store = NO_STORE;
        access->forward = 0;
        access->flags &= ~ACCESS_BLOCKED;
    }
}

void core_spin(struct core *core, uint64_t cycles)
{
    core->counted.ticks += cycles << TICK_BITS;
    core->counted.causes[CAUSE_SPIN] += cycles << TICK_BITS;
}

uint64_t core_take_memory_traffic(struct core *core)
{
    uint64_t lines = core->mshrs.traffic[LEVEL_DRAM];
    core->mshrs.traffic[LEVEL_DRAM] = 0;
    return lines;
}

void core_hold_memory(struct core *core, uint64_t cycle)
{
    struct mshrs *mshrs = &core->mshrs;
    mshrs->level_free[LEVEL_DRAM] = later(mshrs->level_free[LEVEL_DRAM], cycle << TICK_BITS);
    mshrs->write_free = later(mshrs->write_free, cycle << TICK_BITS);
}

static void ignore(void *context G_GNUC_UNUSED, struct mark mark G_GNUC_UNUSED,
                   uint64_t ticks G_GNUC_UNUSED)
{
}

struct core *core_copy(const struct core *core)
{
    struct core *copy = g_new0(struct core, 1);
    /* The rest of the ROB's history is written before it is read. */
    memcpy(copy, core, (size_t)((const char *)(core->pipeline.slot + 1) - (const char *)core));
    copy->pipeline.slot = copy->retired + (core->pipeline.slot - core->retired);
    copy->mshrs.lines = g_memdup2(core->mshrs.lines, core->mshrs.line_count * sizeof(uint64_t));
    copy->listener = (struct mark_listener){.hear = ignore};
    return copy;
}
