#include "sim/model/block.h"

#include "sim/model/decoders.h"

#include <glib.h>

void block_memory_free(struct block_memory *memory)
{
    arena_free(&memory->lookup);
    arena_free(&memory->core);
    arena_free(&memory->lookup_counters);
    arena_free(&memory->core_counters);
}

/* Loads, stores and computations each take turns of their own. */
static uint32_t port_group_of(uint32_t ports, uint32_t scheduled)
{
    if (!(ports & (ports - 1)))
        return 0;
    return ports & scheduled ? scheduled : ports;
}

enum {
    /* A backlog that outgrew the ring of ports would make every claim search all of it. */
    MAX_UNCHECKED_CLAIMS = 1024
};

/* The core looks for a full window or scheduler between blocks, and every so many slots within
 * one. Returns the number of micro-ops with those checks; `core` may be NULL. */
static unsigned copy_uops(const struct cpu_parameters *cpu, uint32_t scheduled,
                          const struct uop *uops, unsigned count, struct core_block *core)
{
    unsigned spacing = cpu->in_order ? UINT_MAX : MAX(4, (unsigned)cpu->window / 24);
    unsigned slots = 0, claims = 0, total = 0;
    for (const struct uop *uop = uops; uop < uops + count; uop++, total++) {
        if (slots >= spacing || claims >= MAX_UNCHECKED_CLAIMS) {
            if (core)
                core->uops[total].uop = (struct uop){.ports = PORT_FREE,
                                                     .kind = UOP_ROB_CHECK,
                                                     .writes = {REGISTER_DISCARD, REGISTER_DISCARD},
                                                     .instruction = uop->instruction,
                                                     .claims = claims};
            total++;
            slots = claims = 0;
        }
        if (core)
            core->uops[total].uop = *uop;
        if (core && binds_round_robin(cpu))
            core->uops[total].uop.port_group = port_group_of(uop->ports, scheduled);
        slots += uop->slots;
        if (!(uop->ports & ~scheduled))
            claims += uop->kind == UOP_HELD ? uop->hold : 1;
    }
    if (core)
        core->last_claims = claims;
    return total;
}

static enum shape shape_of(const struct uop *uop)
{
    switch (uop->kind) {
    case UOP_PLAIN:
        return uop->reads[2] ? SHAPE_THREE_SOURCES : SHAPE_PLAIN;
    case UOP_LOAD:
        return uop->reads[2] ? SHAPE_OTHER : SHAPE_LOAD;
    case UOP_STORE:
        return SHAPE_STORE;
    case UOP_HELD:
        return SHAPE_HELD;
    case UOP_ROB_CHECK:
        return SHAPE_ROB_CHECK;
    default:
        return SHAPE_OTHER;
    }
}

static void link_shapes(struct core_block *core)
{
    uint8_t *shape = &core->first_shape;
    for (unsigned i = 0; i < core->uop_count; i++) {
        struct uop *uop = &core->uops[i].uop;
        *shape = shape_of(uop);
        shape = &uop->next_shape;
    }
    *shape = SHAPE_END;
}

static void place_loads(const struct plan *plan, struct core_block *core)
{
    uint64_t address = plan->address;
    for (unsigned i = 0, instruction = 0; i < core->uop_count; i++) {
        struct uop *uop = &core->uops[i].uop;
        for (; instruction < uop->instruction; instruction++)
            address += plan->instructions[instruction].instruction->size;
        uop->dependence_entry = (uint16_t)(scatter(address) >> (64 - DEPENDENCE_BITS));
    }
}

static struct core_block *lay_out(struct block_memory *memory, const struct cpu_parameters *cpu,
                                  const struct plan *plan, const struct uop *uops, unsigned count,
                                  bool is_counted)
{
    unsigned total = copy_uops(cpu, plan->scheduled, uops, count, NULL);
    struct core_block *core = arena_take(&memory->core, sizeof *core + total * sizeof *core->uops);
    core->is_counted = is_counted;
    core->uop_count = copy_uops(cpu, plan->scheduled, uops, count, core);
    for (unsigned i = 0; i < count; i++)
        core->slots += uops[i].slots;
    link_shapes(core);
    place_loads(plan, core);
    return core;
}

/* The lines within a block are counted as if an entry began at its start. */
static void count_line_uops(const struct cpu_parameters *cpu, const struct plan *plan,
                            struct core_block *core)
{
    unsigned line_bits = line_bits_of(cpu), entry = (unsigned)cpu->uop_cache_entry;
    unsigned total = 0, in_line = 0;
    uint64_t address = plan->address;
    for (unsigned i = 0; i < plan->instruction_count; i++) {
        uint64_t line = address >> line_bits;
        in_line += plan->instructions[i].decoded_uops;
        address += plan->instructions[i].instruction->size;
        if (address >> line_bits == line)
            continue;
        if (total) {
            unsigned overhang = (entry - total % entry) % entry;
            core->inner_uops += in_line;
            core->inner_rereads += excess(in_line, overhang + 1) / (unsigned)cpu->uop_cache_width;
        } else {
            core->first_line_uops = (uint8_t)MIN(in_line, UINT8_MAX);
        }
        total += in_line;
        in_line = 0;
    }
    core->last_line_uops = (uint8_t)MIN(in_line, UINT8_MAX);
}

struct block *block_new(struct block_memory *memory, const struct cpu_parameters *cpu,
                        const struct plan *plan, bool is_counted)
{
    struct block *block =
        lookup_block_new(&memory->lookup, &memory->lookup_counters, cpu, plan, is_counted);
    block->core = lay_out(memory, cpu, plan, plan->uops, plan->uop_count, is_counted);
    block->core->rare =
        arena_take(&memory->core_counters, plan->instruction_count * sizeof *block->core->rare);
    if (flow_is_call(block->flow))
        block->core->exit_ticks = (uint32_t)ticks_of(cpu->call_cycles);
    if (cpu->uop_cache_entry > 0)
        count_line_uops(cpu, plan, block->core);
    block->core->line_crossings =
        (uint16_t)(((block->end - 1) >> line_bits_of(cpu)) - (block->address >> line_bits_of(cpu)));
    double cached = decoders_cached_cycles(cpu, plan);
    bool is_rounded = cpu->rounds_up_loops && block->flow == FLOW_CONDITIONAL;
    block->core->fetch_ticks[FETCH_CACHED] = (uint32_t)ticks_of(cached);
    block->core->fetch_ticks[FETCH_AGAIN] = (uint32_t)ticks_of(is_rounded ? ceil(cached) : cached);
    block->core->fetch_ticks[FETCH_DECODED] = (uint32_t)ticks_of(decoders_cycles(cpu, plan));
    for (unsigned kind = 0; kind < FETCH_KINDS; kind++)
        block->core->fetch_lags[kind] = (uint32_t)excess(block->core->fetch_ticks[kind],
                                                         block->core->slots * slot_ticks_of(cpu));
    if (plan->step_count) {
        struct block *step = block->notes->step;
        step->core = lay_out(memory, cpu, plan, plan->steps, plan->step_count, is_counted);
        step->core->rare = block->core->rare;
    }
    return block;
}

static void add_uops(const struct core_block *core, uint64_t slot_ticks,
                     struct instruction_counters *by_instruction)
{
    for (unsigned i = 0; i < core->uop_count; i++) {
        const struct core_uop *uop = &core->uops[i];
        struct instruction_counters *counters = &by_instruction[uop->uop.instruction];
        counters->retiring += uop->uop.slots * slot_ticks;
        counters->dependency += uop->dependency_ticks;
        counters->ports += uop->port_ticks;
    }
}

void block_read_counters(const struct block *block, const struct cpu_parameters *cpu,
                         uint64_t executions, struct instruction_counters *by_instruction)
{
    const struct core_block *core = block->core;
    unsigned last = block->notes->instruction_count - 1U;
    for (unsigned i = 0; i <= last; i++)
        by_instruction[i] = (struct instruction_counters){.memory = core->rare[i].memory,
                                                          .other = core->rare[i].other,
                                                          .misses = block->notes->misses[i]};
    add_uops(core, executions * slot_ticks_of(cpu), by_instruction);
    by_instruction[0].frontend = core->frontend_ticks;
    by_instruction[block->notes->branch].mispredict = core->mispredict_ticks;
    if (block->notes->step) {
        add_uops(block->notes->step->core, block->notes->step_executions * slot_ticks_of(cpu),
                 by_instruction);
        by_instruction[last].frontend += block->notes->step->core->frontend_ticks;
    }
}
