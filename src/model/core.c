#include "model/core.h"

#include "model/fills.h"
#include "model/front_end.h"
#include "model/ports.h"
#include "wire/trace.h"

#include <glib.h>
#include <string.h>

enum {
    /* Room for the widest window and the longest block, and for going a while between moves. */
    MOST_WINDOW = 2048,
    SLOT_HISTORY = 8192,
    MOST_BLOCK_SLOTS = TRACE_MAX_INSTRUCTIONS * UINT8_MAX,
    WARY_EXECUTIONS = 32,
};

/* The inner loop is compiled once for each. */
enum issue_style {
    IN_ORDER,
    ANY_PORT,
    DEALT,
};

/* What changes with every micro-op; the inner loop keeps a copy in the host's registers. */
struct progress {
    uint64_t dispatch, retire; /* in ticks */
    uint64_t *slot;            /* in `retired` */
    uint32_t turns;            /* see ports_try_dealt */
    uint64_t issue;            /* the latest micro-op's cycle */
};

struct core {
    uint64_t registers[REGISTER_COUNT]; /* the cycle from which each is ready */
    struct progress progress;
    uint64_t slot_ticks, mispredict_ticks, depth_ticks;
    uint64_t commit_ticks[2]; /* for a store to another line than the last, and to the same */
    unsigned window, store_buffer, split_penalty;
    enum issue_style style;
    bool stalls_on_misses;
    struct core_block *previous;
    struct front_end front;
    bool is_counting;
    struct thread_tally tally, counted; /* since the latest change of `is_counting`, and before */
    struct mark_listener listener;
    bool loads_never_pass;
    uint8_t next_store;
    uint16_t last_store_line;
    uint8_t wariness; /* of a load that overtook its store; 0 if none ever does */
    uint64_t all_addressed, stores_addressed[NO_STORE + 1]; /* when their addresses are known */
    uint64_t committed;                  /* the tick of the latest store's write to the L1 */
    uint64_t stores_ready[NO_STORE + 1]; /* their cycles of issue */
    uint64_t stores_committed[STORE_HISTORY];
    struct fills fills;
    struct ports ports;
    uint64_t retired[SLOT_HISTORY + MOST_BLOCK_SLOTS]; /* the tick at which each slot retired */
};

struct core *core_new(const struct cpu_parameters *cpu, uint32_t scheduled)
{
    struct core *core = g_new0(struct core, 1);
    core->progress.dispatch = core->progress.retire = ticks_of(FIRST_CYCLE);
    core->slot_ticks = slot_ticks_of(cpu);
    core->mispredict_ticks = ticks_of(cpu->mispredict_penalty);
    core->commit_ticks[false] =
        ticks_of(1 / MIN(cpu->stores_per_cycle, cpu->store_lines_per_cycle));
    core->commit_ticks[true] =
        excess(ticks_of(2 / cpu->stores_per_cycle), core->commit_ticks[false]);
    core->depth_ticks = ticks_of(cpu->l1d_latency + 1);
    core->style = cpu->in_order ? IN_ORDER : deals_ports(cpu) ? DEALT : ANY_PORT;
    core->stalls_on_misses = cpu->stalls_on_misses;
    /* An in-order core waits at issue, and never for a window. */
    core->window = cpu->in_order ? MOST_WINDOW : (unsigned)cpu->window;
    core->progress.slot = core->retired + core->window;
    core->tally.ticks = core->progress.retire;
    ports_init(&core->ports, cpu, scheduled, FIRST_CYCLE);
    core->store_buffer = (unsigned)cpu->store_buffer;
    core->wariness = cpu->waits_for_store_addresses && !cpu->in_order ? WARY_EXECUTIONS : 0;
    core->loads_never_pass = !cpu->loads_pass_stores;
    core->split_penalty = (unsigned)cpu->split_load_penalty;
    front_end_init(&core->front, cpu);
    front_end_restart(&core->front, core->progress.dispatch);
    fills_init(&core->fills, cpu);
    return core;
}

void core_free(struct core *core)
{
    fills_free(&core->fills);
    g_free(core);
}

/* Closes the tally that is running; until then its `ticks` hold the time at which it began. */
OUT_OF_LINE static void count_from(struct core *core, uint64_t retire, bool is_counting)
{
    if (core->is_counting) {
        core->counted.ticks += retire - core->tally.ticks;
        for (unsigned cause = CAUSE_MISPREDICT; cause < CAUSE_COUNT; cause++)
            core->counted.causes[cause] += core->tally.causes[cause];
    }
    core->tally = (struct thread_tally){.ticks = retire};
    core->is_counting = is_counting;
}

void core_read_tally(struct core *core, struct thread_tally *tally)
{
    count_from(core, core->progress.retire, core->is_counting);
    tally->ticks = core->counted.ticks;
    memcpy(tally->causes, core->counted.causes, sizeof tally->causes);
}

void core_listen(struct core *core, struct mark_listener listener)
{
    core->listener = listener;
}

OUT_OF_LINE static void pass_mark(struct core *core, const union event *words, uint64_t retire)
{
    uint64_t ticks = core->counted.ticks + (core->is_counting ? retire - core->tally.ticks : 0);
    core->listener.hear(core->listener.context, (struct mark){words[0].mark >> 1, words[1].mark},
                        ticks);
}

/* Lets nothing retire before `tick`, and charges the wait. Returns the new time of retirement. */
ALWAYS_INLINE uint64_t charge(struct core *core, enum cause cause, uint64_t *account,
                              uint64_t retire, uint64_t tick)
{
    uint64_t gap = excess(tick, retire);
    *account += gap;
    core->tally.causes[cause] += gap;
    return retire + gap;
}

/* The branch was the last micro-op to issue. */
ALWAYS_INLINE void recover(struct core *core, struct progress *now, struct core_block *from)
{
    uint64_t restart = (now->issue << TICK_BITS) + core->mispredict_ticks;
    front_end_restart(&core->front, restart);
    now->dispatch = later(now->dispatch, restart);
    now->retire = charge(core, CAUSE_MISPREDICT, &from->mispredict_ticks, now->retire, restart);
}

ALWAYS_INLINE void wait_for_room(struct core *core, struct progress *now, unsigned claims)
{
    now->dispatch = later(now->dispatch, *(now->slot - core->window));
    uint64_t admitted = ports_admit(&core->ports, claims, now->dispatch >> TICK_BITS);
    now->dispatch = later(now->dispatch, admitted << TICK_BITS);
}

/* A bubble from the front end costs time unless the back end has a backlog to work on. */
ALWAYS_INLINE void wait_for_fetch(struct core *core, struct progress *now, struct core_block *block,
                                  unsigned arrival)
{
    uint64_t delivered =
        front_end_deliver(&core->front, block, arrival, block == core->previous, now->dispatch);
    core->previous = block;
    if (delivered <= now->dispatch)
        return;
    uint64_t idle_until =
        MIN(now->retire + (delivered - now->dispatch), delivered + core->depth_ticks);
    now->dispatch = delivered;
    now->retire =
        charge(core, front_end_cause(arrival), &block->frontend_ticks, now->retire, idle_until);
}

OUT_OF_LINE static uint64_t *move_window_back(struct core *core, const uint64_t *slot)
{
    memmove(core->retired, slot - core->window, (core->window + 1) * sizeof *slot);
    return core->retired + core->window;
}

struct slow_load {
    uint64_t done, retire;
};

OUT_OF_LINE static struct slow_load load_slowly(struct core *core, struct core_block *block,
                                                const struct uop *uop, struct access access,
                                                uint64_t dispatch, uint64_t issue, uint64_t retire)
{
    dispatch >>= TICK_BITS;
    uint64_t start = fills_translate(&core->fills, access, dispatch, issue);
    enum cause cause = start > issue ? CAUSE_TLB : CAUSE_NONE;
    if (access.flags & ACCESS_SPLIT)
        start = ports_claim(&core->ports, uop, start + 1) - 1 + core->split_penalty;
    if (access.flags & ACCESS_LEVEL_MASK)
        fills_start(&core->fills, access, false, dispatch, start);

    /* A store in flight has the data, even if its line is still on the way. */
    bool is_forwarded = access.store < NO_STORE && !(access.flags & ACCESS_BLOCKED);
    if (!is_forwarded && fills_arrival(&core->fills, access.line) > start) {
        start = fills_arrival(&core->fills, access.line);
        cause = fills_cause(&core->fills, access.line);
    }
    uint64_t done = start + access.latency;
    uint64_t forwarded = core->stores_ready[access.store];
    /* A blocked load reads the cache, so its store must first retire and be written. */
    if (access.flags & ACCESS_BLOCKED)
        forwarded = later(forwarded, core->stores_committed[(uint8_t)access.store] >> TICK_BITS);
    forwarded += access.forward;
    if (forwarded > done) {
        done = forwarded;
        cause = access.flags & ACCESS_BLOCKED ? CAUSE_STORE_FORWARD : CAUSE_NONE;
    }
    if (cause != CAUSE_NONE)
        retire =
            charge(core, cause, &block->rare[uop->instruction].memory, retire, done << TICK_BITS);
    return (struct slow_load){done, retire};
}

/* A load that overtakes the store that it reads is run again, with all that followed it. For a
 * while after, it waits until every store has its address. Returns the cycle in which it starts. */
ALWAYS_INLINE uint64_t disambiguate(struct core *core, struct progress *now,
                                    struct core_block *block, struct uop *uop, struct access access)
{
    if (unlikely(core->loads_never_pass))
        return later(now->issue, core->all_addressed);
    uint64_t addressed = core->stores_addressed[access.store];
    if (likely(!uop->wariness && addressed <= now->issue) || !access.latency || !core->wariness)
        return now->issue;
    bool was_wary = uop->wariness;
    uop->wariness = addressed > now->issue ? core->wariness : uop->wariness - 1;
    if (was_wary)
        return later(now->issue, core->all_addressed);
    uint64_t restart = later(addressed << TICK_BITS, now->retire) + core->mispredict_ticks;
    front_end_restart(&core->front, restart);
    now->dispatch = later(now->dispatch, restart);
    now->retire = charge(core, CAUSE_STORE_FORWARD, &block->rare[uop->instruction].memory,
                         now->retire, restart);
    return restart >> TICK_BITS;
}

/* Returns the cycle in which the data comes. */
ALWAYS_INLINE uint64_t load(struct core *core, struct progress *now, struct core_block *block,
                            struct uop *uop, struct access access)
{
    uint64_t issue = disambiguate(core, now, block, uop, access);
    if (unlikely(access.flags | (fills_arrival(&core->fills, access.line) > issue))) {
        struct slow_load slow =
            load_slowly(core, block, uop, access, now->dispatch, issue, now->retire);
        now->retire = slow.retire;
        if (core->stalls_on_misses)
            now->dispatch = later(now->dispatch, (slow.done - access.latency) << TICK_BITS);
        return slow.done;
    }
    return later(issue + access.latency, core->stores_ready[access.store] + access.forward);
}

OUT_OF_LINE static void store_slowly(struct core *core, const struct uop *uop, struct access access,
                                     uint64_t dispatch, uint64_t issue)
{
    dispatch >>= TICK_BITS;
    uint64_t start = fills_translate(&core->fills, access, dispatch, issue);
    if (access.flags & ACCESS_SPLIT) {
        ports_claim(&core->ports, uop, start);
        core->committed += core->commit_ticks[false];
    }
    if (access.flags & ACCESS_LEVEL_MASK)
        fills_start(&core->fills, access, true, dispatch, start);
}

/* Stores are written to the L1 in order, after they retire, and hold a buffer entry until then. */
ALWAYS_INLINE void store(struct core *core, struct progress *now, struct core_block *block,
                         const struct uop *uop, struct access access)
{
    uint8_t number = core->next_store++;
    uint64_t entry_free = core->stores_committed[(uint8_t)(number - core->store_buffer)];
    if (unlikely(entry_free > now->dispatch)) {
        now->dispatch = entry_free;
        now->retire = charge(core, CAUSE_STORE_BUFFER, &block->rare[uop->instruction].memory,
                             now->retire, entry_free);
    }
    if (unlikely(access.flags))
        store_slowly(core, uop, access, now->dispatch, now->issue);
    core->stores_ready[number] = now->issue;
    uint64_t writable = later(now->issue, fills_arrival(&core->fills, access.line)) << TICK_BITS;
    /* Two stores in a row to one line share a write. */
    bool shares_write = access.line == core->last_store_line;
    core->last_store_line = shares_write ? UINT16_MAX : access.line;
    core->committed =
        later(core->committed + core->commit_ticks[shares_write], later(now->retire, writable));
    uint64_t addressed = later(core->registers[uop->reads[1]], core->registers[uop->reads[2]]);
    core->stores_addressed[number] = addressed;
    core->all_addressed = later(core->all_addressed, addressed);
    core->stores_committed[number] = core->committed;
}

/* Waits until all that came before has retired and been written. */
ALWAYS_INLINE void drain(struct core *core, struct progress *now, struct core_block *block,
                         const struct uop *uop)
{
    now->issue = later(now->issue, later(now->retire, core->committed) >> TICK_BITS);
    uint64_t done = (now->issue + uop->latency) << TICK_BITS;
    now->retire =
        charge(core, CAUSE_SERIALISING, &block->rare[uop->instruction].other, now->retire, done);
    if (uop->kind == UOP_SERIALISE)
        now->dispatch = later(now->dispatch, done);
}

/* A divider's backlog does not fill the scheduler, and an in-order core may pass the whole ring of
 * ports in one block. So this keeps the claims within the ring. */
ALWAYS_INLINE void hold(struct core *core, struct progress *now, const struct uop *uop)
{
    now->issue = ports_hold(&core->ports, uop, now->issue, uop->hold);
    uint64_t earliest = now->issue - PORT_CYCLES / 4;
    if (unlikely(earliest > core->ports.oldest))
        now->dispatch = later(now->dispatch, ports_drain(&core->ports, earliest) << TICK_BITS);
}

/* For all but UOP_PLAIN. Returns the cycle from which the micro-op's latency counts. */
ALWAYS_INLINE uint64_t execute_special(struct core *core, struct progress *now,
                                       struct core_block *block, struct uop *uop,
                                       const union event **events)
{
    if (likely(uop->kind == UOP_LOAD))
        return load(core, now, block, uop, ((*events)++)->access);
    if (likely(uop->kind == UOP_STORE))
        store(core, now, block, uop, ((*events)++)->access);
    else if (uop->kind == UOP_WINDOW)
        wait_for_room(core, now, uop->claims);
    else if (uop->kind == UOP_HELD)
        hold(core, now, uop);
    else
        drain(core, now, block, uop);
    return now->issue;
}

ALWAYS_INLINE void execute(struct core *core, struct progress *now, struct core_block *block,
                           const union event **events, enum issue_style style,
                           const struct observer *observer)
{
    uint64_t *registers = core->registers;
    struct core_uop *timed = block->uops, *end = timed + block->uop_count;
    do {
        struct uop *uop = &timed->uop;
        if (style == IN_ORDER && uop->leads)
            now->dispatch = (now->dispatch + TICKS_PER_CYCLE - 1) & -(uint64_t)TICKS_PER_CYCLE;
        uint64_t ready = later(later(now->dispatch >> TICK_BITS, registers[uop->reads[2]]),
                               later(registers[uop->reads[1]], registers[uop->reads[0]]));
        struct passage passage = {
            .uop = uop, .dispatch = now->dispatch >> TICK_BITS, .ready = ready};
        if (observer && uop->kind == UOP_LOAD)
            passage.access = (*events)->access;
        else if (observer)
            passage.access.store = core->next_store;
        uint64_t *account = &timed->dependency_ticks;
        now->issue = ready;
        bool is_free = style == DEALT ? ports_try_dealt(&core->ports, uop, ready, &now->turns)
                                      : ports_try(&core->ports, uop, ready);
        if (unlikely(!is_free)) {
            now->issue = ports_claim(&core->ports, uop, ready + 1);
            account = &block->rare[uop->instruction].ports;
        }
        uint64_t done = now->issue;
        if (uop->kind != UOP_PLAIN)
            done = execute_special(core, now, block, uop, events);
        done += uop->latency;
        registers[uop->writes[0]] = registers[uop->writes[1]] = done;
        if (style == IN_ORDER && uop->ports != PORT_FREE)
            now->dispatch = later(now->dispatch, (now->issue - uop->slack) << TICK_BITS);

        uint64_t slots = uop->slots, width = slots * core->slot_ticks;
        uint64_t earliest = now->retire + width;
        now->retire = later(earliest, done << TICK_BITS);
        *account += now->retire - earliest;
        now->dispatch += width;
        now->slot += slots;
        *now->slot = now->retire;
        if (observer) {
            passage.issue = now->issue;
            passage.done = done;
            passage.retire = now->retire >> TICK_BITS;
            observer->see(observer->context, &passage);
        }
    } while (++timed < end);
}

ALWAYS_INLINE void run(struct core *core, const union event *events, const union event *end,
                       enum issue_style style, const struct observer *observer)
{
    struct progress now = core->progress;
    while (events < end) {
        uint64_t word = (events++)->arrival;
        bool has_recovered = false;
        if (unlikely(word & EVENT_IS_MARK)) {
            /* The cost of a mispredicted call or return belongs before the mark. */
            const union event *mark = events++ - 1;
            word = events < end ? (events++)->arrival : 0;
            if (word >> ARRIVAL_SHIFT & ARRIVAL_MISPREDICTED && core->previous) {
                recover(core, &now, core->previous);
                has_recovered = true;
            }
            pass_mark(core, mark, now.retire);
            if (!word)
                break;
        }
        unsigned arrival = (unsigned)(word >> ARRIVAL_SHIFT);
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): packed so that an arrival is one word. */
        struct core_block *block = (void *)(uintptr_t)(word & ((UINT64_C(1) << ARRIVAL_SHIFT) - 1));
        if (unlikely(arrival & ARRIVAL_MISPREDICTED) && core->previous && !has_recovered)
            recover(core, &now, core->previous);
        if (unlikely(block->is_counted != core->is_counting))
            count_from(core, now.retire, block->is_counted);
        if (unlikely(now.slot >= core->retired + SLOT_HISTORY))
            now.slot = move_window_back(core, now.slot);

        wait_for_fetch(core, &now, block, arrival);
        execute(core, &now, block, &events, style, observer);
        wait_for_room(core, &now, block->last_claims);
    }
    core->progress = now;
}

TUNED_FOR_HOST void core_run(struct core *core, const union event *events, const union event *end)
{
    if (core->style == IN_ORDER)
        run(core, events, end, IN_ORDER, NULL);
    else if (core->style == ANY_PORT)
        run(core, events, end, ANY_PORT, NULL);
    else
        run(core, events, end, DEALT, NULL);
}

void core_run_observed(struct core *core, const union event *events, const union event *end,
                       const struct observer *observer)
{
    run(core, events, end, core->style, observer);
}
