/* The core's rules, one micro-op at a time. core_tuned.c is faster, and must agree with this. */
#include "sim/model/core_state.h"

#include <glib.h>
#include <string.h>

struct core *core_new(const struct cpu_parameters *cpu, uint32_t scheduled, uint32_t vector_queue)
{
    struct core *core = g_new0(struct core, 1);
    core->pipeline.dispatch = core->pipeline.retire = ticks_of(FIRST_CYCLE);
    core->pipeline.rotation = UINT32_MAX;
    core->slot_ticks = slot_ticks_of(cpu);
    core->mispredict_ticks = ticks_of(cpu->mispredict_penalty);
    core->commit_ticks[false] =
        ticks_of(1 / MIN(cpu->stores_per_cycle, cpu->store_lines_per_cycle));
    core->commit_ticks[true] =
        excess(ticks_of(2 / cpu->stores_per_cycle), core->commit_ticks[false]);
    core->partial_store_ticks = ticks_of(cpu->partial_store_penalty);
    core->depth_ticks = ticks_of(cpu->l1d_latency + 1);
    core->style = cpu->in_order ? IN_ORDER : binds_round_robin(cpu) ? ROUND_ROBIN : ANY_PORT;
    core->stalls_on_misses = cpu->stalls_on_misses;
    /* An in-order core waits at issue, and never for a ROB. */
    core->rob_size = cpu->in_order ? MAX_ROB : (unsigned)cpu->window;
    core->pipeline.slot = core->retired + core->rob_size;
    core->counters.ticks = core->pipeline.retire;
    ports_init(&core->ports, cpu, scheduled, vector_queue, FIRST_CYCLE);
    core->integer_file.size = (uint32_t)cpu->integer_registers;
    core->vector_file.size = (uint32_t)cpu->vector_registers;
    core->store_buffer = (unsigned)cpu->store_buffer;
    core->conflict_executions =
        cpu->waits_for_store_addresses && !cpu->in_order ? CONFLICT_EXECUTIONS : 0;
    core->loads_never_pass = !cpu->loads_pass_stores;
    /* This also makes the tuned path leave them to the plain one. */
    memset(core->load_waits, core->loads_never_pass, sizeof core->load_waits);
    core->split_penalty = (unsigned)cpu->split_load_penalty;
    core->split_lock_cycles = (unsigned)cpu->split_lock_cycles;
    front_end_init(&core->front, cpu);
    front_end_restart(&core->front, core->pipeline.dispatch);
    mshrs_init(&core->mshrs, cpu);
    return core;
}

void core_free(struct core *core)
{
    mshrs_free(&core->mshrs);
    g_free(core);
}

/* Closes the running counters; until then its `ticks` hold the time at which it began. */
static void count_from(struct core *core, uint64_t retire, bool is_counting)
{
    if (core->is_counting) {
        core->counted.ticks += retire - core->counters.ticks;
        for (unsigned cause = CAUSE_MISPREDICT; cause < CAUSE_COUNT; cause++)
            core->counted.causes[cause] += core->counters.causes[cause];
    }
    core->counters = (struct thread_counters){.ticks = retire};
    core->is_counting = is_counting;
}

void core_read_counters(struct core *core, struct thread_counters *counters)
{
    count_from(core, core->pipeline.retire, core->is_counting);
    counters->ticks = core->counted.ticks;
    memcpy(counters->causes, core->counted.causes, sizeof counters->causes);
}

void core_number_stores_like(struct core *core, const struct core *other)
{
    core->next_store = other->next_store;
}

void core_listen(struct core *core, struct mark_listener listener)
{
    core->listener = listener;
}

static void pass_mark(struct core *core, const union event *words, uint64_t retire)
{
    uint64_t ticks = core->counted.ticks + (core->is_counting ? retire - core->counters.ticks : 0);
    core->listener.hear(core->listener.context, (struct mark){words[0].mark >> 1, words[1].mark},
                        ticks);
}

static uint64_t *move_rob_back(struct core *core, const uint64_t *slot)
{
    memmove(core->retired, slot - core->rob_size, (core->rob_size + 1) * sizeof *slot);
    return core->retired + core->rob_size;
}

struct slow_load {
    uint64_t done, retire;
};

ALWAYS_INLINE struct slow_load load_slowly(struct core *core, const struct uop *uop,
                                           struct access access, uint64_t dispatch, uint64_t issue,
                                           uint64_t retire)
{
    dispatch >>= TICK_BITS;
    uint64_t start = mshrs_translate(&core->mshrs, access, dispatch, issue);
    enum cause cause = start > issue ? CAUSE_TLB : CAUSE_NONE;
    if (access.flags & ACCESS_SPLIT)
        start = ports_claim_again(&core->ports, uop, start + 1) - 1 + core->split_penalty;
    if (access.flags & ACCESS_LEVEL_MASK)
        mshrs_start(&core->mshrs, access, false, dispatch, start);

    /* A store in flight has the data, even if its line is still on the way. */
    bool is_forwarded = access.store < NO_STORE && !(access.flags & ACCESS_BLOCKED);
    if (!is_forwarded && mshrs_ready(&core->mshrs, access.line) > start) {
        start = mshrs_ready(&core->mshrs, access.line);
        cause = mshrs_cause(&core->mshrs, access.line);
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
        retire = charge(core, cause, &counters_of(core, uop)->rare, retire, done << TICK_BITS);
    return (struct slow_load){done, retire};
}

/* A load that overtakes the store that it reads is run again, with all that followed it. For a
 * while after, it waits until every store has its address. Returns the cycle in which it starts. */
ALWAYS_INLINE uint64_t disambiguate(struct core *core, struct pipeline *now, const struct uop *uop,
                                    struct access access)
{
    if (unlikely(core->loads_never_pass))
        return later(now->issue, core->all_addressed);
    uint64_t addressed = core->stores_addressed[access.store];
    uint8_t *waits = &core->load_waits[uop->dependence_entry];
    if (likely(!*waits && addressed <= now->issue) || !access.latency || !core->conflict_executions)
        return now->issue;
    bool was_predicted = *waits;
    *waits = addressed > now->issue ? core->conflict_executions : *waits - 1;
    if (was_predicted)
        return later(now->issue, core->all_addressed);
    uint64_t restart = later(addressed << TICK_BITS, now->retire) + core->mispredict_ticks;
    front_end_restart(&core->front, restart);
    now->dispatch = later(now->dispatch, restart);
    now->retire =
        charge(core, CAUSE_STORE_FORWARD, &counters_of(core, uop)->rare, now->retire, restart);
    return restart >> TICK_BITS;
}

/* It retires once its miss has left, and nothing waits for the line. */
static uint64_t prefetch(struct core *core, const struct uop *uop, struct access access)
{
    struct pipeline *now = &core->pipeline;
    uint64_t dispatch = now->dispatch >> TICK_BITS, *account = &counters_of(core, uop)->rare;
    uint64_t start = mshrs_translate(&core->mshrs, access, dispatch, now->issue);
    if (start > now->issue)
        now->retire = charge(core, CAUSE_TLB, account, now->retire, start << TICK_BITS);
    unsigned level = access.flags & ACCESS_LEVEL_MASK;
    if (level) {
        start = mshrs_start(&core->mshrs, access, false, dispatch, start);
        now->retire = charge(core, CAUSE_TLB + level, account, now->retire, start << TICK_BITS);
    }
    return now->issue;
}

/* No cache can hold two lines for an atomic, so the core drains and then has memory to itself. */
static void lock_bus(struct core *core, const struct uop *uop)
{
    struct pipeline *now = &core->pipeline;
    uint64_t start = later(now->issue << TICK_BITS, later(now->retire, core->committed));
    now->dispatch = later(now->dispatch, start + ((uint64_t)core->split_lock_cycles << TICK_BITS));
    now->retire =
        charge(core, CAUSE_DRAM, &counters_of(core, uop)->rare, now->retire, now->dispatch);
    now->issue = now->dispatch >> TICK_BITS;
    limit_backlog(core, now);
}

uint64_t core_load(struct core *core, const struct uop *uop, struct access access)
{
    struct pipeline *now = &core->pipeline;
    if (unlikely(access.flags & ACCESS_HINTED))
        return prefetch(core, uop, access);
    if (unlikely(access.flags & ACCESS_BUS_LOCK))
        lock_bus(core, uop);
    uint64_t issue = disambiguate(core, now, uop, access);
    if (unlikely(access.flags | (mshrs_ready(&core->mshrs, access.line) > issue))) {
        struct slow_load slow = load_slowly(core, uop, access, now->dispatch, issue, now->retire);
        now->retire = slow.retire;
        if (core->stalls_on_misses)
            now->dispatch = later(now->dispatch, (slow.done - access.latency) << TICK_BITS);
        return slow.done;
    }
    return later(issue + access.latency, core->stores_ready[access.store] + access.forward);
}

void core_store_slowly(struct core *core, const struct uop *uop, struct access access,
                       uint64_t dispatch, uint64_t issue)
{
    dispatch >>= TICK_BITS;
    uint64_t start = mshrs_translate(&core->mshrs, access, dispatch, issue);
    if (access.flags & ACCESS_SPLIT) {
        ports_claim_again(&core->ports, uop, start);
        core->committed += core->commit_ticks[false];
    }
    if (access.flags & ACCESS_PARTIAL && access.line != core->last_store_line % LINE_WAS_SHARED)
        core->committed += core->partial_store_ticks;
    if (unlikely(access.flags & ACCESS_HINTED)) {
        if (access.latency & HINTED_COMBINED)
            core->committed = mshrs_combine(&core->mshrs, access, dispatch,
                                            later(core->committed, start << TICK_BITS));
        else if (access.flags & ACCESS_LEVEL_MASK)
            mshrs_overwrite(&core->mshrs, access, dispatch);
    } else if (access.flags & ACCESS_LEVEL_MASK)
        mshrs_start(&core->mshrs, access, true, dispatch, start);
}

/* Later stores wait for the non-temporal ones, which no other rule orders. */
ALWAYS_INLINE void fence_stores(struct core *core)
{
    core->committed = later(core->committed, core->mshrs.combined);
}

/* Waits until all that came before has retired and been written. */
ALWAYS_INLINE void drain(struct core *core, struct pipeline *now, const struct uop *uop)
{
    fence_stores(core);
    now->issue = later(now->issue, later(now->retire, core->committed) >> TICK_BITS);
    uint64_t done = (now->issue + uop->latency) << TICK_BITS;
    now->retire = charge(core, CAUSE_SERIALISING, &counters_of(core, uop)->rare, now->retire, done);
    if (uop->kind == UOP_SERIALISE)
        now->dispatch = later(now->dispatch, done);
}

ALWAYS_INLINE void hold(struct core *core, struct pipeline *now, const struct uop *uop)
{
    now->issue = ports_hold(&core->ports, uop, now->issue);
    limit_backlog(core, now);
}

/* For all but UOP_PLAIN. Returns the cycle from which the micro-op's latency counts. */
ALWAYS_INLINE uint64_t execute_special(struct core *core, struct pipeline *now,
                                       const struct uop *uop, const union event **events)
{
    if (likely(uop->kind == UOP_LOAD))
        return core_load(core, uop, ((*events)++)->access);
    if (likely(uop->kind == UOP_STORE))
        store(core, now, uop, ((*events)++)->access);
    else if (uop->kind == UOP_ROB_CHECK)
        wait_for_room(core, now, uop->claims, uop->integer_results, uop->vector_results);
    else if (uop->kind == UOP_HELD)
        hold(core, now, uop);
    else if (uop->kind == UOP_STORE_FENCE)
        fence_stores(core);
    else if (uop->kind == UOP_MICROCODE)
        now->dispatch = later(now->dispatch, (now->issue + uop->latency) << TICK_BITS);
    else
        drain(core, now, uop);
    return now->issue;
}

/* Claims a port, and returns the cycle. */
ALWAYS_INLINE uint64_t take_port(struct core *core, const struct uop *uop, uint64_t ready)
{
    struct ports *ports = &core->ports;
    if (core->style != ROUND_ROBIN)
        return ports_try(ports, uop, ready) ? ready : ports_claim(ports, uop, ready + 1);
    uint32_t port = ports_bind(uop, &core->pipeline.rotation);
    if (ports_try_one(ports, port, ready) || ports_wait_for_one(ports, uop, port, &ready))
        return ready;
    return ports_claim(ports, uop, ready);
}

/* Returns the events that are left. */
ALWAYS_INLINE const union event *execute(struct core *core, const struct uop *uop,
                                         const union event *events, const struct observer *observer)
{
    struct pipeline *now = &core->pipeline;
    uint64_t *registers = core->registers;
    if (core->style == IN_ORDER && uop->leads)
        now->dispatch = next_whole_cycle(now->dispatch);
    uint64_t ready = later(later(now->dispatch >> TICK_BITS, registers[uop->reads[2]]),
                           later(registers[uop->reads[1]], registers[uop->reads[0]]));
    struct timestamps timestamps = {.uop = uop,
                                    .instruction = uop->instruction,
                                    .dispatch = now->dispatch >> TICK_BITS,
                                    .ready = ready};
    if (observer && uop->kind == UOP_LOAD)
        timestamps.access = events->access;
    else if (observer)
        timestamps.access.store = core->next_store;
    now->issue = take_port(core, uop, ready);
    bool is_free = now->issue == ready;
    uint64_t done = now->issue;
    if (uop->kind != UOP_PLAIN)
        done = execute_special(core, now, uop, &events);
    done += uop->latency;
    registers[uop->writes[0]] = registers[uop->writes[1]] = done;
    if (core->style == IN_ORDER && uop->ports != PORT_FREE)
        now->dispatch = later(now->dispatch, (now->issue - uop->slack) << TICK_BITS);

    uint64_t slots = uop->slots, width = slots * core->slot_ticks;
    uint64_t earliest = now->retire + width;
    now->retire = later(earliest, done << TICK_BITS);
    *(is_free ? &counters_of(core, uop)->dependency : &counters_of(core, uop)->ports) +=
        now->retire - earliest;
    now->dispatch += width;
    now->slot += slots;
    *now->slot = now->retire;
    if (observer) {
        timestamps.issue = now->issue;
        timestamps.done = done;
        timestamps.retire = now->retire >> TICK_BITS;
        observer->see(observer->context, &timestamps);
    }
    return events;
}

const union event *core_execute(struct core *core, const struct uop *uop, const union event *events)
{
    return execute(core, uop, events, NULL);
}

const union event *core_start_block(struct core *core, const union event *events,
                                    const union event *end)
{
    const union event *mark = events;
    while (events < end && events->mark & EVENT_IS_MARK)
        events += 2;
    /* The cost of a mispredicted call or return belongs before the mark. */
    if (events < end && fetch_event_of(*events) & FETCH_EVENT_MISPREDICTED && core->previous)
        recover(core, &core->pipeline);
    for (; mark < events; mark += 2)
        pass_mark(core, mark, core->pipeline.retire);
    if (events >= end)
        return end;
    bool is_full = core->pipeline.slot >= core->retired + SLOT_HISTORY;
    if (is_full)
        core->pipeline.slot = move_rob_back(core, core->pipeline.slot);
    if (unlikely(events->mark & EVENT_IS_STOP) || (is_full && core->left)) {
        core->left = core->left ? events : NULL;
        return end;
    }
    if (counters_in(*events)->is_counted != core->is_counting)
        count_from(core, core->pipeline.retire, !core->is_counting);
    return events;
}

void core_run_observed(struct core *core, const union event *events, const union event *end,
                       const struct observer *observer)
{
    while (events < end && (events = core_start_block(core, events, end)) < end) {
        const struct core_block *block = wait_for_fetch(core, &core->pipeline, *events++);
        for (unsigned i = 0; i < block->uop_count; i++)
            events = execute(core, &block->uops[i], events, observer);
        end_block(core, &core->pipeline);
    }
}
