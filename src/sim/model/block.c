#include "sim/model/block.h"

#include "sim/model/decoders.h"

#include <glib.h>

void block_memory_free(struct block_memory *memory)
{
    arena_free(&memory->lookup);
    arena_free(&memory->core);
    arena_free(&memory->rare);
}

/* Loads, stores and computations each have a port group of their own. */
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

/* What rename resolves, such as a move, takes no physical register. */
static unsigned results_of(const struct uop *uop, bool (*is_in_file)(unsigned), double file_size)
{
    if (file_size == 0 || uop->ports == PORT_FREE)
        return 0;
    return is_in_file(uop->writes[0]) + is_in_file(uop->writes[1]);
}

/* The core looks for a full ROB, register file or scheduler between blocks, and every so many slots
 * within one. Returns the number of micro-ops with those checks; `core` may be NULL. */
static unsigned copy_uops(const struct cpu_parameters *cpu, const struct plan *plan,
                          const struct uop *uops, unsigned count, struct core_block *core)
{
    uint32_t scheduled = plan->scheduled;
    unsigned spacing = cpu->in_order ? UINT_MAX : MAX(4, (unsigned)cpu->window / 24);
    unsigned slots = 0, claims = 0, integers = 0, vectors = 0, total = 0;
    for (const struct uop *uop = uops; uop < uops + count; uop++, total++) {
        if (slots >= spacing || (uint16_t)claims >= MAX_UNCHECKED_CLAIMS) {
            if (core)
                core->uops[total] = (struct uop){.ports = PORT_FREE,
                                                 .kind = UOP_ROB_CHECK,
                                                 .writes = {REGISTER_DISCARD, REGISTER_DISCARD},
                                                 .instruction = uop->instruction,
                                                 .integer_results = (uint8_t)integers,
                                                 .vector_results = (uint8_t)vectors,
                                                 .claims = claims};
            total++;
            slots = claims = integers = vectors = 0;
        }
        if (core)
            core->uops[total] = *uop;
        if (core && binds_round_robin(cpu))
            core->uops[total].port_group = port_group_of(uop->ports, scheduled);
        slots += uop->slots;
        integers += results_of(uop, register_is_integer, cpu->integer_registers);
        vectors += results_of(uop, register_is_vector, cpu->vector_registers);
        if (!(uop->ports & ~waiting_ports(cpu, scheduled)))
            claims += uop->kind == UOP_HELD ? uop->hold : 1;
        if (!(uop->ports & ~plan->vector_queue))
            claims += (uop->kind == UOP_HELD ? uop->hold : 1U) << VECTOR_CLAIMS_SHIFT;
    }
    if (core) {
        core->last_claims = claims;
        core->last_integer_results = (uint8_t)integers;
        core->last_vector_results = (uint8_t)vectors;
    }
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
        struct uop *uop = &core->uops[i];
        *shape = shape_of(uop);
        shape = &uop->next_shape;
    }
    *shape = SHAPE_END;
}

static void place_loads(const struct plan *plan, struct core_block *core)
{
    uint64_t address = plan->address;
    for (unsigned i = 0, instruction = 0; i < core->uop_count; i++) {
        struct uop *uop = &core->uops[i];
        for (; instruction < uop->instruction; instruction++)
            address += plan->instructions[instruction].instruction->size;
        uop->dependence_entry = (uint16_t)(scatter(address) >> (64 - DEPENDENCE_BITS));
    }
}

static struct core_block *lay_out(struct block_memory *memory, const struct cpu_parameters *cpu,
                                  const struct plan *plan, const struct uop *uops, unsigned count)
{
    unsigned total = copy_uops(cpu, plan, uops, count, NULL);
    struct core_block *core = arena_take(&memory->core, sizeof *core + total * sizeof *core->uops);
    core->uop_count = copy_uops(cpu, plan, uops, count, core);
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

const struct block *block_new(struct block_memory *memory, const struct cpu_parameters *cpu,
                              const struct plan *plan)
{
    struct block *block = lookup_block_new(&memory->lookup, &memory->state_bytes, cpu, plan);
    struct core_block *core = lay_out(memory, cpu, plan, plan->uops, plan->uop_count);
    if (flow_is_call(block->flow))
        core->exit_ticks = (uint32_t)ticks_of(cpu->call_cycles);
    if (cpu->uop_cache_entry > 0)
        count_line_uops(cpu, plan, core);
    core->line_crossings =
        (uint16_t)(((block->end - 1) >> line_bits_of(cpu)) - (block->address >> line_bits_of(cpu)));
    double cached = decoders_cached_cycles(cpu, plan);
    bool is_rounded = cpu->rounds_up_loops && block->flow == FLOW_CONDITIONAL;
    double again = is_rounded ? ceil(cached) : cached;
    decoders_erratum_cycles(cpu, plan, &cached, &again);
    core->fetch_ticks[FETCH_CACHED] = (uint32_t)ticks_of(cached);
    core->fetch_ticks[FETCH_AGAIN] = (uint32_t)ticks_of(again);
    core->fetch_ticks[FETCH_DECODED] = (uint32_t)ticks_of(decoders_cycles(cpu, plan));
    for (unsigned kind = 0; kind < FETCH_KINDS; kind++)
        core->fetch_lags[kind] =
            (uint32_t)excess(core->fetch_ticks[kind], core->slots * slot_ticks_of(cpu));
    block->core = core;
    if (plan->step_count)
        block->step->core = lay_out(memory, cpu, plan, plan->steps, plan->step_count);
    if (plan->ignores_branch)
        block->flow = FLOW_NEXT;
    return block;
}

static struct core_counters *core_counters_new(struct block_memory *memory,
                                               const struct core_block *block, bool is_counted)
{
    struct core_counters *counters =
        arena_take(&memory->core, sizeof *counters + block->uop_count * sizeof *counters->uops);
    counters->block = block;
    counters->is_counted = is_counted;
    return counters;
}

struct block_counters *block_counters_new(struct block_memory *memory, const struct block *block,
                                          bool is_counted)
{
    struct rare_counters *rare =
        arena_take(&memory->rare, sizeof *rare + block->instruction_count * sizeof *rare->events);
    struct block_counters *counters = arena_take(&memory->lookup, sizeof *counters);
    *counters =
        (struct block_counters){block, core_counters_new(memory, block->core, is_counted), rare};
    rare->is_counted = is_counted;
    if (block->step)
        rare->step = core_counters_new(memory, block->step->core, is_counted);
    return counters;
}

static void add_uops(const struct core_counters *counters, uint64_t slot_ticks,
                     struct instruction_counters *by_instruction)
{
    for (unsigned i = 0; i < counters->block->uop_count; i++) {
        const struct uop *uop = &counters->block->uops[i];
        uint64_t *ticks = by_instruction[uop->instruction].ticks;
        bool drains = uop->kind == UOP_ATOMIC || uop->kind == UOP_SERIALISE;
        ticks[STALL_RETIRING] += uop->slots * slot_ticks;
        ticks[STALL_DEPENDENCY] += counters->uops[i].dependency;
        ticks[STALL_PORTS] += counters->uops[i].ports;
        ticks[drains ? STALL_OTHER : STALL_MEMORY] += counters->uops[i].rare;
    }
}

void block_read_counters(const struct block_counters *counters, const struct cpu_parameters *cpu,
                         uint64_t executions, struct instruction_counters *by_instruction)
{
    const struct rare_counters *rare = counters->rare;
    unsigned last = counters->block->instruction_count - 1U;
    memset(by_instruction, 0, (last + 1) * sizeof *by_instruction);
    for (unsigned i = 0; i <= last; i++)
        memcpy(by_instruction[i].events, rare->events[i], sizeof *rare->events);
    /* The weave counts only these two, and the rest follows from them. */
    for (unsigned i = 0; i <= last; i++) {
        by_instruction[i].ticks[STALL_OTHER] = rare->events[i][EVENT_SPIN_CYCLES] << TICK_BITS;
        by_instruction[i].events[EVENT_L1D_MISSES] += rare->events[i][EVENT_COHERENCE_MISSES];
        by_instruction[i].events[EVENT_L2_MISSES] += rare->events[i][EVENT_COHERENCE_MISSES];
    }
    add_uops(counters->core, executions * slot_ticks_of(cpu), by_instruction);
    by_instruction[0].ticks[STALL_FRONTEND] = counters->core->frontend;
    by_instruction[counters->block->branch].ticks[STALL_MISPREDICT] = counters->core->mispredict;
    if (rare->step) {
        add_uops(rare->step, rare->step_executions * slot_ticks_of(cpu), by_instruction);
        by_instruction[last].ticks[STALL_FRONTEND] += rare->step->frontend;
    }
}
