/* What the core's plain path (core.c) and its tuned one (core_tuned.c) share. */
#ifndef TAKT_SIM_MODEL_CORE_STATE_H
#define TAKT_SIM_MODEL_CORE_STATE_H

#include "sim/model/core.h"
#include "sim/model/front_end.h"
#include "sim/model/mshrs.h"
#include "sim/model/ports.h"
#include "sim/model/register_file.h"
#include "trace/format/trace.h"

enum {
    /* Room for the largest ROB and the longest block, and for going a while between moves. */
    MAX_ROB = 2048,
    SLOT_HISTORY = 8192,
    MAX_BLOCK_SLOTS = TRACE_MAX_INSTRUCTIONS * UINT8_MAX,
    CONFLICT_EXECUTIONS = 32,
    LINE_WAS_SHARED = 1 << 15, /* above any place in the L1 */
};

/* The tuned path is compiled once for each. */
enum issue_style {
    IN_ORDER,
    ANY_PORT,
    ROUND_ROBIN,
};

/* What changes with every micro-op; the tuned path keeps a copy in the host's registers. */
struct pipeline {
    uint64_t dispatch, retire; /* in ticks */
    uint64_t *slot;            /* in `retired` */
    uint32_t rotation;         /* see ports_bind */
    uint64_t issue;            /* the latest micro-op's cycle */
};

struct core {
    uint64_t registers[REGISTER_COUNT]; /* the cycle from which each is ready */
    struct pipeline pipeline;
    uint64_t slot_ticks, mispredict_ticks, depth_ticks, partial_store_ticks;
    uint64_t commit_ticks[2]; /* for a store to another line than the last, and to the same */
    unsigned rob_size, store_buffer, split_penalty, split_lock_cycles;
    enum issue_style style;
    bool stalls_on_misses;
    const struct core_block *previous; /* the latest to start */
    struct core_counters *charged;     /* its counters */
    uintptr_t counters_offset;         /* from each of its micro-ops to that one's */
    struct front_end front;
    bool is_counting;
    struct thread_counters counters,
        counted; /* since the latest change of `is_counting`, and before */
    struct mark_listener listener;
    const union event *left; /* where the running slice ends; NULL if it runs none */
    bool loads_never_pass;
    uint8_t next_store;
    uint16_t last_store_line;
    uint8_t conflict_executions; /* of a load that overtook its store; 0 if none ever does */
    uint64_t all_addressed, stores_addressed[NO_STORE + 1]; /* when their addresses are known */
    uint64_t committed;                  /* the tick of the latest store's write to the L1 */
    uint64_t line_due;                   /* that in which the latest line comes from another core */
    uint64_t stores_ready[NO_STORE + 1]; /* their cycles of issue */
    uint64_t stores_committed[STORE_HISTORY];
    /* The memory-dependence predictor: executions for which a load waits for all stores' addresses.
     */
    uint8_t load_waits[1 << DEPENDENCE_BITS];
    struct register_file integer_file, vector_file;
    struct mshrs mshrs;
    struct ports ports;
    uint64_t retired[SLOT_HISTORY + MAX_BLOCK_SLOTS]; /* the tick at which each slot retired */
};

/* These three work on `core->pipeline`. The first does what comes before a block's fetch: a mark, a
 * mispredict, a change of counting. It returns the block's fetch event, or `end` after a last mark
 * and at the end of a slice.
 */
const union event *core_start_block(struct core *core, const union event *events,
                                    const union event *end);

/* Times one micro-op, and returns the events that are left. */
const union event *core_execute(struct core *core, const struct uop *uop,
                                const union event *events);

/* Times a load that has issued, and returns the cycle in which its data comes. */
uint64_t core_load(struct core *core, const struct uop *uop, struct access access);

/* For a store with flags. */
void core_store_slowly(struct core *core, const struct uop *uop, struct access access,
                       uint64_t dispatch, uint64_t issue);

ALWAYS_INLINE unsigned fetch_event_of(union event event)
{
    return (unsigned)(event.fetch_event >> FETCH_EVENT_SHIFT);
}

ALWAYS_INLINE struct core_counters *counters_in(union event event)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): packed so that a fetch event is one word. */
    return (void *)(uintptr_t)(event.fetch_event & ((UINT64_C(1) << FETCH_EVENT_SHIFT) - 1));
}

/* The tuned path has no register to spare for a second pointer. */
ALWAYS_INLINE struct uop_counters *counters_of(const struct core *core, const struct uop *uop)
{
    _Static_assert(sizeof *uop == sizeof(struct uop_counters), "both arrays have one stride");
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return (void *)((uintptr_t)uop + core->counters_offset);
}

ALWAYS_INLINE uint64_t next_whole_cycle(uint64_t tick)
{
    return (tick + TICKS_PER_CYCLE - 1) & -(uint64_t)TICKS_PER_CYCLE;
}

/* Lets nothing retire before `tick`, and charges the wait. Returns the new time of retirement. */
ALWAYS_INLINE uint64_t charge(struct core *core, enum cause cause, uint64_t *account,
                              uint64_t retire, uint64_t tick)
{
    uint64_t gap = excess(tick, retire);
    *account += gap;
    core->counters.causes[cause] += gap;
    return retire + gap;
}

/* The branch was the last micro-op to issue. */
ALWAYS_INLINE void recover(struct core *core, struct pipeline *now)
{
    uint64_t restart = (now->issue << TICK_BITS) + core->mispredict_ticks;
    front_end_restart(&core->front, restart);
    now->dispatch = later(now->dispatch, restart);
    now->retire = charge(core, CAUSE_MISPREDICT, &core->charged->mispredict, now->retire, restart);
}

ALWAYS_INLINE void wait_for_room(struct core *core, struct pipeline *now, unsigned claims,
                                 unsigned integer_results, unsigned vector_results)
{
    if (core->integer_file.size)
        now->dispatch = later(
            now->dispatch, register_file_take(&core->integer_file, integer_results, now->retire));
    if (unlikely(vector_results))
        now->dispatch = later(now->dispatch,
                              register_file_take(&core->vector_file, vector_results, now->retire));
    now->dispatch = later(now->dispatch, *(now->slot - core->rob_size));
    uint64_t admitted = ports_admit(&core->ports, claims, now->dispatch >> TICK_BITS);
    now->dispatch = later(now->dispatch, admitted << TICK_BITS);
}

ALWAYS_INLINE void end_block(struct core *core, struct pipeline *now)
{
    const struct core_block *block = core->previous;
    wait_for_room(core, now, block->last_claims, block->last_integer_results,
                  block->last_vector_results);
}

/* A bubble from the front end costs time unless the back end has a backlog to work on. */
ALWAYS_INLINE const struct core_block *wait_for_fetch(struct core *core, struct pipeline *now,
                                                      union event event)
{
    struct core_counters *counters = counters_in(event);
    const struct core_block *block = counters->block;
    unsigned fetch_event = fetch_event_of(event);
    uint64_t delivered =
        front_end_deliver(&core->front, block, fetch_event, block == core->previous, now->dispatch);
    core->previous = block;
    core->charged = counters;
    core->counters_offset = (uintptr_t)counters->uops - (uintptr_t)block->uops;
    if (delivered <= now->dispatch)
        return block;
    uint64_t idle_until =
        MIN(now->retire + (delivered - now->dispatch), delivered + core->depth_ticks);
    now->dispatch = delivered;
    now->retire =
        charge(core, front_end_cause(fetch_event), &counters->frontend, now->retire, idle_until);
    return block;
}

/* Stores are written to the L1 in order, after they retire, and hold a buffer entry until then. */
ALWAYS_INLINE void store(struct core *core, struct pipeline *now, const struct uop *uop,
                         struct access access)
{
    uint8_t number = core->next_store++;
    uint64_t entry_free = core->stores_committed[(uint8_t)(number - core->store_buffer)];
    if (unlikely(entry_free > now->dispatch)) {
        enum cause cause = now->dispatch < core->line_due ? CAUSE_COHERENCE : CAUSE_STORE_BUFFER;
        now->dispatch = entry_free;
        now->retire = charge(core, cause, &counters_of(core, uop)->rare, now->retire, entry_free);
    }
    if (unlikely(access.flags))
        core_store_slowly(core, uop, access, now->dispatch, now->issue);
    core->stores_ready[number] = now->issue;
    uint64_t writable = later(now->issue, mshrs_ready(&core->mshrs, access.line)) << TICK_BITS;
    /* Two stores in a row to one line share a write. */
    bool shares_write = access.line == core->last_store_line;
    core->last_store_line = access.line | shares_write * LINE_WAS_SHARED;
    core->committed =
        later(core->committed + core->commit_ticks[shares_write], later(now->retire, writable));
    uint64_t addressed = later(core->registers[uop->reads[1]], core->registers[uop->reads[2]]);
    core->stores_addressed[number] = addressed;
    core->all_addressed = later(core->all_addressed, addressed);
    core->stores_committed[number] = core->committed;
}

/* A divider's backlog does not fill the scheduler, and an in-order core may pass the whole ring of
 * ports in one block. So this keeps the claims within the ring. */
ALWAYS_INLINE void limit_backlog(struct core *core, struct pipeline *now)
{
    uint64_t earliest = now->issue - PORT_CYCLES / 4;
    if (unlikely(earliest > core->ports.oldest))
        now->dispatch = later(now->dispatch, ports_drain(&core->ports, earliest) << TICK_BITS);
}

#endif
