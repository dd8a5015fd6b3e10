#include "sim/steady_state/steady_run.h"

#include "sim/decode/planner.h"
#include "sim/steady_state/chain.h"
#include "sim/steady_state/pressure.h"
#include "sim/steady_state/timeline.h"

struct steady_run {
    const struct cpu_parameters *cpu;
    struct planner *planner;
    struct block_memory memory;
    struct core *core;
    bool is_counting;
    struct thread_counters at_start, at_end;
    uint64_t rounds;
    GPtrArray *this_round, *counted; /* pieces */
    GArray *instructions;
    GHashTable *listed; /* an instruction's address, to its index plus 1 */
    GArray *watched;
    size_t max_watched, watched_in_rounds;
    const struct piece *running;
    struct timeline timeline;
};

struct steady_run *steady_run_new(const struct timing_tables *tables)
{
    struct steady_run *steady_run = g_new0(struct steady_run, 1);
    steady_run->cpu = &tables->cpu->parameters;
    steady_run->planner = planner_new(tables);
    steady_run->core = core_new(steady_run->cpu, tables->scheduled);
    steady_run->this_round = g_ptr_array_new();
    steady_run->counted = g_ptr_array_new();
    steady_run->instructions = g_array_new(false, false, sizeof(struct steady_instruction));
    steady_run->listed = g_hash_table_new(g_int64_hash, g_int64_equal);
    steady_run->watched = g_array_new(false, false, sizeof(struct watched_uop));
    timeline_init(&steady_run->timeline, tables);
    return steady_run;
}

void steady_run_free(struct steady_run *steady_run)
{
    if (steady_run->timeline.rows)
        g_array_unref(timeline_finish(&steady_run->timeline, 0));
    planner_free(steady_run->planner);
    core_free(steady_run->core);
    g_ptr_array_unref(steady_run->this_round);
    g_ptr_array_unref(steady_run->counted);
    g_array_unref(steady_run->instructions);
    g_hash_table_destroy(steady_run->listed);
    g_array_unref(steady_run->watched);
    block_memory_free(&steady_run->memory);
    g_free(steady_run);
}

static struct block *empty_block(struct steady_run *steady_run, uint64_t address)
{
    static const struct instruction nothing = {.size = 1};
    static const struct planned_instruction planned = {.instruction = &nothing};
    static const struct uop uop = {.ports = PORT_FREE,
                                   .writes = {REGISTER_DISCARD, REGISTER_DISCARD}};
    struct plan plan = {.address = address,
                        .instructions = &planned,
                        .instruction_count = 1,
                        .uops = &uop,
                        .uop_count = 1};
    return block_new(&steady_run->memory, steady_run->cpu, &plan, true);
}

struct piece *steady_run_add(struct steady_run *steady_run, uint64_t address, uint64_t period,
                             const struct decoded *const *instructions, unsigned count)
{
    struct arena *arena = &steady_run->memory.lookup;
    struct piece *piece = arena_take(arena, sizeof *piece);
    piece->block =
        count ? block_new(&steady_run->memory, steady_run->cpu,
                          planner_plan(steady_run->planner, address, instructions, count), true)
              : empty_block(steady_run, address);
    piece->count = count;
    piece->instructions = arena_take(arena, count * sizeof *piece->instructions);
    for (unsigned i = 0; i < count; address += instructions[i++]->encoding.size)
        piece->instructions[i] = (struct piece_instruction){
            .address = period ? address % period : address, .decoded = instructions[i]};
    steady_run->timeline.counts_copies = period;
    return piece;
}

static void list(struct steady_run *steady_run, struct piece *piece)
{
    piece->is_listed = true;
    for (unsigned i = 0; i < piece->count; i++) {
        struct piece_instruction *own = &piece->instructions[i];
        unsigned place = GPOINTER_TO_UINT(g_hash_table_lookup(steady_run->listed, &own->address));
        if (!place) {
            struct steady_instruction added = {.address = own->address, .decoded = own->decoded};
            place = g_array_append_val(steady_run->instructions, added)->len;
            g_hash_table_insert(steady_run->listed, &own->address, GUINT_TO_POINTER(place));
        }
        own->listed = place - 1;
    }
}

static void watch(void *context, const struct timestamps *timestamps)
{
    struct steady_run *steady_run = context;
    if (!steady_run->running->count)
        return;
    struct watched_uop watched = {
        *timestamps, steady_run->running->instructions[timestamps->uop->instruction].listed};
    g_array_append_val(steady_run->watched, watched);
}

void steady_run_run(struct steady_run *steady_run, struct piece *piece, bool is_new,
                    const union event *events, const union event *end)
{
    if (steady_run->is_counting) {
        if (!piece->is_listed)
            list(steady_run, piece);
        if (is_new && !piece->executions_this_round++)
            g_ptr_array_add(steady_run->this_round, piece);
        timeline_run(&steady_run->timeline, piece, is_new, events, end);
    }
    steady_run->running = piece;
    if (steady_run->watched->len < steady_run->max_watched)
        core_run_observed(steady_run->core, events, end, &(struct observer){watch, steady_run});
    else
        core_run(steady_run->core, events, end);
}

void steady_run_start_counting(struct steady_run *steady_run, size_t watched_uops)
{
    steady_run->is_counting = true;
    steady_run->max_watched = watched_uops;
    core_read_counters(steady_run->core, &steady_run->at_start);
}

void steady_run_end_rounds(struct steady_run *steady_run, unsigned rounds)
{
    steady_run->rounds += rounds;
    steady_run->timeline.copy += !steady_run->timeline.counts_copies;
    steady_run->watched_in_rounds = steady_run->watched->len;
    core_read_counters(steady_run->core, &steady_run->at_end);
    for (unsigned i = 0; i < steady_run->this_round->len; i++) {
        struct piece *piece = steady_run->this_round->pdata[i];
        if (!piece->executions)
            g_ptr_array_add(steady_run->counted, piece);
        piece->executions += piece->executions_this_round;
        piece->executions_this_round = 0;
    }
    g_ptr_array_set_size(steady_run->this_round, 0);
}

/* Adds up what follows from the pieces' executions. Returns the pressure on the busiest ports. */
static double add_pieces(const struct steady_run *steady_run, struct steady_state *state)
{
    g_autoptr(GArray) demands = g_array_new(false, false, sizeof(struct demand));
    unsigned listed = 0;
    for (unsigned p = 0; p < steady_run->counted->len; p++) {
        const struct piece *piece = steady_run->counted->pdata[p];
        const struct core_block *block = piece->block->core;
        double executions = (double)piece->executions / (double)steady_run->rounds;
        state->executions += executions * piece->count;
        state->uops += executions * block->slots;
        for (unsigned i = 0; i < piece->count; i++) {
            unsigned index = piece->instructions[i].listed;
            g_array_index(state->instructions, struct steady_instruction, index).executions +=
                executions;
            listed = MAX(listed, index + 1);
        }
        for (unsigned i = 0; i < block->uop_count; i++) {
            const struct uop *uop = &block->uops[i].uop;
            if (uop->ports == PORT_FREE)
                continue;
            struct demand demand = {uop->ports, piece->instructions[uop->instruction].listed,
                                    executions * (uop->kind == UOP_HELD ? uop->hold : 1)};
            g_array_append_val(demands, demand);
        }
    }
    /* The rest were first met after the last round. */
    g_array_set_size(state->instructions, listed);
    return pressure_spread((struct demand *)demands->data, demands->len, state);
}

static double cycles_lost(const struct steady_run *steady_run, enum cause first, enum cause last)
{
    uint64_t ticks = 0;
    for (unsigned cause = first; cause <= last; cause++)
        ticks += steady_run->at_end.causes[cause] - steady_run->at_start.causes[cause];
    return (double)ticks / TICKS_PER_CYCLE / (double)steady_run->rounds;
}

static void mark_blocked_loads(const struct steady_run *steady_run, struct steady_state *state)
{
    struct steady_instruction *stores[NO_STORE + 1] = {0};
    for (size_t i = 0; i < steady_run->watched_in_rounds; i++) {
        const struct watched_uop *watched =
            &g_array_index(steady_run->watched, struct watched_uop, i);
        struct access access = watched->timestamps.access;
        struct steady_instruction *own =
            &g_array_index(state->instructions, struct steady_instruction, watched->instruction);
        if (watched->timestamps.uop->kind == UOP_STORE)
            stores[access.store] = own;
        else if (access.flags & ACCESS_BLOCKED && stores[access.store])
            own->is_blocked = stores[access.store]->blocks = true;
    }
}

static void find_bottleneck(const struct steady_run *steady_run, double port_cycles,
                            struct steady_state *state)
{
    /* A bound this far below the time does not explain it: chains do, overlapping only in part. */
    const double weakest_bound = 0.7;
    /* Of bounds that are about equal, the first in the enumeration says the most. */
    const double clearly_more = 1.02;
    mark_blocked_loads(steady_run, state);
    double width_cycles = state->uops / steady_run->cpu->rename_width;
    double chain_share = chain_find((struct watched_uop *)steady_run->watched->data,
                                    steady_run->watched_in_rounds, state);
    const double bounds[] = {
        [BOTTLENECK_DEPENDENCY] = CLAMP(chain_share, weakest_bound, 1) * state->cycles,
        [BOTTLENECK_PORTS] = port_cycles,
        [BOTTLENECK_WIDTH] = width_cycles,
        [BOTTLENECK_FRONTEND] =
            width_cycles + cycles_lost(steady_run, CAUSE_FETCH_BANDWIDTH, CAUSE_FETCH_MISS),
        /* These are no bounds, but lose their time outright: half of it makes them the cause. */
        [BOTTLENECK_MISPREDICT] = 2 * cycles_lost(steady_run, CAUSE_MISPREDICT, CAUSE_MISPREDICT),
        [BOTTLENECK_MEMORY] = 2 * cycles_lost(steady_run, CAUSE_TLB, CAUSE_DRAM),
        [BOTTLENECK_SERIALISING] =
            2 * cycles_lost(steady_run, CAUSE_SERIALISING, CAUSE_SERIALISING),
        [BOTTLENECK_STORE_FORWARDING] =
            2 * cycles_lost(steady_run, CAUSE_STORE_FORWARD, CAUSE_STORE_FORWARD),
    };
    for (unsigned candidate = 1; candidate < G_N_ELEMENTS(bounds); candidate++)
        if (bounds[candidate] > clearly_more * bounds[state->bottleneck])
            state->bottleneck = candidate;
    if (state->bottleneck == BOTTLENECK_DEPENDENCY)
        return;
    state->chain_crosses_memory = false;
    for (unsigned i = 0; i < state->instructions->len; i++)
        g_array_index(state->instructions, struct steady_instruction, i).is_on_chain = false;
}

bool steady_run_result(struct steady_run *steady_run, struct steady_state *state)
{
    if (!steady_run->rounds)
        return false;
    uint64_t ticks = steady_run->at_end.ticks - steady_run->at_start.ticks;
    *state = (struct steady_state){
        .cycles = (double)ticks / TICKS_PER_CYCLE / (double)steady_run->rounds,
        .instructions = g_array_ref(steady_run->instructions),
        .timeline = timeline_finish(&steady_run->timeline, steady_run->rounds),
    };
    double port_cycles = add_pieces(steady_run, state);
    if (state->executions > 0)
        find_bottleneck(steady_run, port_cycles, state);
    else
        state->cycles = 0;
    return true;
}
