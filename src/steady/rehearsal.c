#include "steady/rehearsal.h"

#include "decode/planner.h"
#include "steady/chain.h"
#include "steady/pressure.h"
#include "steady/timeline.h"

struct rehearsal {
    const struct cpu_parameters *cpu;
    struct planner *planner;
    struct block_memory memory;
    struct core *core;
    bool is_counting;
    struct thread_tally at_start, at_end;
    uint64_t rounds;
    GPtrArray *this_round, *counted; /* pieces */
    GArray *instructions;
    GHashTable *listed; /* an instruction's address, to its index plus 1 */
    GArray *watched;
    size_t most_watched, watched_in_rounds;
    const struct piece *running;
    struct timeline timeline;
};

struct rehearsal *rehearsal_new(const struct timing_tables *tables)
{
    struct rehearsal *rehearsal = g_new0(struct rehearsal, 1);
    rehearsal->cpu = &tables->cpu->parameters;
    rehearsal->planner = planner_new(tables);
    rehearsal->core = core_new(rehearsal->cpu, tables->scheduled);
    rehearsal->this_round = g_ptr_array_new();
    rehearsal->counted = g_ptr_array_new();
    rehearsal->instructions = g_array_new(false, false, sizeof(struct steady_instruction));
    rehearsal->listed = g_hash_table_new(g_int64_hash, g_int64_equal);
    rehearsal->watched = g_array_new(false, false, sizeof(struct watched_uop));
    timeline_init(&rehearsal->timeline, tables);
    return rehearsal;
}

void rehearsal_free(struct rehearsal *rehearsal)
{
    if (rehearsal->timeline.rows)
        g_array_unref(timeline_finish(&rehearsal->timeline, 0));
    planner_free(rehearsal->planner);
    core_free(rehearsal->core);
    g_ptr_array_unref(rehearsal->this_round);
    g_ptr_array_unref(rehearsal->counted);
    g_array_unref(rehearsal->instructions);
    g_hash_table_destroy(rehearsal->listed);
    g_array_unref(rehearsal->watched);
    block_memory_free(&rehearsal->memory);
    g_free(rehearsal);
}

static struct block *empty_block(struct rehearsal *rehearsal, uint64_t address)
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
    return block_new(&rehearsal->memory, rehearsal->cpu, &plan, true);
}

struct piece *rehearsal_add(struct rehearsal *rehearsal, uint64_t address, uint64_t period,
                            const struct decoded *const *instructions, unsigned count)
{
    struct arena *arena = &rehearsal->memory.lookup;
    struct piece *piece = arena_take(arena, sizeof *piece);
    piece->block =
        count ? block_new(&rehearsal->memory, rehearsal->cpu,
                          planner_plan(rehearsal->planner, address, instructions, count), true)
              : empty_block(rehearsal, address);
    piece->count = count;
    piece->instructions = arena_take(arena, count * sizeof *piece->instructions);
    for (unsigned i = 0; i < count; address += instructions[i++]->encoding.size)
        piece->instructions[i] = (struct piece_instruction){
            .address = period ? address % period : address, .decoded = instructions[i]};
    rehearsal->timeline.counts_copies = period;
    return piece;
}

static void list(struct rehearsal *rehearsal, struct piece *piece)
{
    piece->is_listed = true;
    for (unsigned i = 0; i < piece->count; i++) {
        struct piece_instruction *own = &piece->instructions[i];
        unsigned place = GPOINTER_TO_UINT(g_hash_table_lookup(rehearsal->listed, &own->address));
        if (!place) {
            struct steady_instruction added = {.address = own->address, .decoded = own->decoded};
            place = g_array_append_val(rehearsal->instructions, added)->len;
            g_hash_table_insert(rehearsal->listed, &own->address, GUINT_TO_POINTER(place));
        }
        own->listed = place - 1;
    }
}

static void watch(void *context, const struct passage *passage)
{
    struct rehearsal *rehearsal = context;
    if (!rehearsal->running->count)
        return;
    struct watched_uop watched = {
        *passage, rehearsal->running->instructions[passage->uop->instruction].listed};
    g_array_append_val(rehearsal->watched, watched);
}

void rehearsal_run(struct rehearsal *rehearsal, struct piece *piece, bool is_new,
                   const union event *events, const union event *end)
{
    if (rehearsal->is_counting) {
        if (!piece->is_listed)
            list(rehearsal, piece);
        if (is_new && !piece->executions_this_round++)
            g_ptr_array_add(rehearsal->this_round, piece);
        timeline_run(&rehearsal->timeline, piece, is_new, events, end);
    }
    rehearsal->running = piece;
    if (rehearsal->watched->len < rehearsal->most_watched)
        core_run_observed(rehearsal->core, events, end, &(struct observer){watch, rehearsal});
    else
        core_run(rehearsal->core, events, end);
}

void rehearsal_start_counting(struct rehearsal *rehearsal, size_t watched_uops)
{
    rehearsal->is_counting = true;
    rehearsal->most_watched = watched_uops;
    core_read_tally(rehearsal->core, &rehearsal->at_start);
}

void rehearsal_end_rounds(struct rehearsal *rehearsal, unsigned rounds)
{
    rehearsal->rounds += rounds;
    rehearsal->timeline.copy += !rehearsal->timeline.counts_copies;
    rehearsal->watched_in_rounds = rehearsal->watched->len;
    core_read_tally(rehearsal->core, &rehearsal->at_end);
    for (unsigned i = 0; i < rehearsal->this_round->len; i++) {
        struct piece *piece = rehearsal->this_round->pdata[i];
        if (!piece->executions)
            g_ptr_array_add(rehearsal->counted, piece);
        piece->executions += piece->executions_this_round;
        piece->executions_this_round = 0;
    }
    g_ptr_array_set_size(rehearsal->this_round, 0);
}

/* Adds up what follows from the pieces' executions. Returns the pressure on the busiest ports. */
static double add_pieces(const struct rehearsal *rehearsal, struct steady_state *state)
{
    g_autoptr(GArray) demands = g_array_new(false, false, sizeof(struct demand));
    unsigned listed = 0;
    for (unsigned p = 0; p < rehearsal->counted->len; p++) {
        const struct piece *piece = rehearsal->counted->pdata[p];
        const struct core_block *block = piece->block->core;
        double executions = (double)piece->executions / (double)rehearsal->rounds;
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

static double cycles_lost(const struct rehearsal *rehearsal, enum cause first, enum cause last)
{
    uint64_t ticks = 0;
    for (unsigned cause = first; cause <= last; cause++)
        ticks += rehearsal->at_end.causes[cause] - rehearsal->at_start.causes[cause];
    return (double)ticks / TICKS_PER_CYCLE / (double)rehearsal->rounds;
}

static void mark_blocked_loads(const struct rehearsal *rehearsal, struct steady_state *state)
{
    struct steady_instruction *stores[NO_STORE + 1] = {0};
    for (size_t i = 0; i < rehearsal->watched_in_rounds; i++) {
        const struct watched_uop *watched =
            &g_array_index(rehearsal->watched, struct watched_uop, i);
        struct access access = watched->passage.access;
        struct steady_instruction *own =
            &g_array_index(state->instructions, struct steady_instruction, watched->instruction);
        if (watched->passage.uop->kind == UOP_STORE)
            stores[access.store] = own;
        else if (access.flags & ACCESS_BLOCKED && stores[access.store])
            own->is_blocked = stores[access.store]->blocks = true;
    }
}

static void find_bottleneck(const struct rehearsal *rehearsal, double port_cycles,
                            struct steady_state *state)
{
    /* A bound this far below the time does not explain it: chains do, overlapping only in part. */
    const double weakest_bound = 0.7;
    /* Of bounds that are about equal, the first in the enumeration says the most. */
    const double clearly_more = 1.02;
    mark_blocked_loads(rehearsal, state);
    double width_cycles = state->uops / rehearsal->cpu->rename_width;
    double chain_share = chain_find((struct watched_uop *)rehearsal->watched->data,
                                    rehearsal->watched_in_rounds, state);
    const double bounds[] = {
        [BOTTLENECK_DEPENDENCY] = CLAMP(chain_share, weakest_bound, 1) * state->cycles,
        [BOTTLENECK_PORTS] = port_cycles,
        [BOTTLENECK_WIDTH] = width_cycles,
        [BOTTLENECK_FRONTEND] =
            width_cycles + cycles_lost(rehearsal, CAUSE_FETCH_BANDWIDTH, CAUSE_FETCH_MISS),
        /* These are no bounds, but lose their time outright: half of it makes them the cause. */
        [BOTTLENECK_MISPREDICT] = 2 * cycles_lost(rehearsal, CAUSE_MISPREDICT, CAUSE_MISPREDICT),
        [BOTTLENECK_MEMORY] = 2 * cycles_lost(rehearsal, CAUSE_TLB, CAUSE_DRAM),
        [BOTTLENECK_SERIALISING] = 2 * cycles_lost(rehearsal, CAUSE_SERIALISING, CAUSE_SERIALISING),
        [BOTTLENECK_STORE_FORWARDING] =
            2 * cycles_lost(rehearsal, CAUSE_STORE_FORWARD, CAUSE_STORE_FORWARD),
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

bool rehearsal_result(struct rehearsal *rehearsal, struct steady_state *state)
{
    if (!rehearsal->rounds)
        return false;
    uint64_t ticks = rehearsal->at_end.ticks - rehearsal->at_start.ticks;
    *state = (struct steady_state){
        .cycles = (double)ticks / TICKS_PER_CYCLE / (double)rehearsal->rounds,
        .instructions = g_array_ref(rehearsal->instructions),
        .timeline = timeline_finish(&rehearsal->timeline, rehearsal->rounds),
    };
    double port_cycles = add_pieces(rehearsal, state);
    if (state->executions > 0)
        find_bottleneck(rehearsal, port_cycles, state);
    else
        state->cycles = 0;
    return true;
}
