#include "sim/decode/planner.h"

#include "sim/decode/expansion.h"
#include "sim/decode/false_dependences.h"
#include "sim/decode/forwarding.h"
#include "trace/format/trace.h"

#include <glib.h>

struct planner {
    const struct timing_tables *tables;
    struct plan plan;
    unsigned latest_flags; /* the flags register written last in this block, if any */
    bool has_zeroed_flags; /* a zeroing idiom set the partial flags last */
    bool is_dirty;         /* the upper halves of the vector registers */
    uint32_t closed_ports; /* to vector micro-ops, as the block has wide ones */
    uint32_t folded;       /* a bit for each integer register whose last add was folded */
    uint8_t
        offset_pointer; /* the stack pointer, while it lacks steps that the stack engine holds */
    struct planned_instruction instructions[TRACE_MAX_INSTRUCTIONS];
    struct uop steps[MAX_UOPS_PER_INSTRUCTION];
    struct uop uops[TRACE_MAX_INSTRUCTIONS * (MAX_UOPS_PER_INSTRUCTION + 1)];
};

struct planner *planner_new(const struct timing_tables *tables)
{
    struct planner *planner = g_new(struct planner, 1);
    planner->tables = tables;
    return planner;
}

void planner_free(struct planner *planner)
{
    g_free(planner);
}

static bool fuses(const struct cpu_parameters *cpu, enum fusion first, enum fusion second)
{
    if (second == FUSION_AES_MIX)
        return first == FUSION_AES_ROUND && cpu->fuses_aes;
    if ((first == FUSION_PAGE && second == FUSION_OFFSET) ||
        (first == FUSION_LOW_HALF && second == FUSION_HIGH_HALF))
        return cpu->fuses_constants;
    return second == FUSION_BRANCH &&
           ((first == FUSION_COMPARE && cpu->fuses_compare_branch) ||
            (first == FUSION_ARITHMETIC && cpu->fuses_arithmetic_branch));
}

static bool fuses_with_next(const struct planner *planner, const struct instruction *first,
                            const struct instruction *second)
{
    const struct cpu_parameters *cpu = &planner->tables->cpu->parameters;
    return fuses(cpu, first->fusion, second->fusion) &&
           (!first->loads || cpu->fuses_memory_branch) &&
           (second->fusion == FUSION_BRANCH ||
            (second->reads.numbers[0] == first->writes.numbers[0] &&
             second->writes.numbers[0] == first->writes.numbers[0]));
}

static bool is_fused_nop(const struct planner *planner, unsigned index)
{
    const struct planned_instruction *nop = &planner->instructions[index];
    return planner->tables->cpu->parameters.fuses_nops && nop->instruction->idiom == IDIOM_NOP &&
           index && nop[-1].slots == 1;
}

/* A reader of both flags registers needs only the one that was written last. */
static void narrow_flags(struct planner *planner, struct instruction *instruction)
{
    if (planner->latest_flags && register_set_has(&instruction->reads, REGISTER_FLAGS) &&
        register_set_has(&instruction->reads, REGISTER_PARTIAL_FLAGS))
        register_set_remove(&instruction->reads,
                            REGISTER_FLAGS + REGISTER_PARTIAL_FLAGS - planner->latest_flags);
    if (planner->has_zeroed_flags)
        register_set_remove(&instruction->reads, REGISTER_PARTIAL_FLAGS);
    if (register_set_has(&instruction->writes, REGISTER_PARTIAL_FLAGS))
        planner->has_zeroed_flags = false;
    else if (instruction->idiom == IDIOM_ZERO &&
             register_set_has(&instruction->writes, REGISTER_FLAGS))
        planner->has_zeroed_flags = true;
    for (unsigned flags = REGISTER_FLAGS; flags <= REGISTER_PARTIAL_FLAGS; flags++)
        if (register_set_has(&instruction->writes, flags))
            planner->latest_flags = flags;
}

static unsigned add_stack_sync(struct planner *planner, const struct instruction *instruction,
                               struct uop *uop)
{
    const struct cpu_parameters *cpu = &planner->tables->cpu->parameters;
    uint8_t pointer = planner->offset_pointer;
    bool is_needed = pointer && instruction->uses_stack_pointer && cpu->syncs_stack_pointer;
    if (instruction->steps_stack)
        planner->offset_pointer = instruction->sum.base;
    else if (instruction->uses_stack_pointer)
        planner->offset_pointer = REGISTER_NONE;
    if (is_needed)
        *uop = (struct uop){.ports = planner->tables->integers,
                            .reads = {pointer},
                            .writes = {pointer, REGISTER_DISCARD},
                            .latency = (int16_t)!cpu->folds_small_adds,
                            .slots = 1};
    return is_needed;
}

static uint32_t integer_bits(const struct register_set *set)
{
    uint32_t bits = 0;
    for (unsigned i = 0; i < set->count; i++)
        if (register_is_integer(set->numbers[i]))
            bits |= UINT32_C(1) << (set->numbers[i] - REGISTER_INTEGER);
    return bits;
}

/* A shifter cannot take a register with a constant still to be added, as an adder can. */
static int unfolding_cycles(struct planner *planner, const struct instruction *instruction)
{
    const struct cpu_parameters *cpu = &planner->tables->cpu->parameters;
    if (!cpu->folds_small_adds)
        return 0;
    bool reads_folded = planner->folded & integer_bits(&instruction->reads);
    bool stays_folded =
        instruction->idiom == IDIOM_SMALL_ADD || (instruction->idiom == IDIOM_MOVE && reads_folded);
    uint32_t written = integer_bits(&instruction->writes);
    planner->folded = stays_folded ? planner->folded | written : planner->folded & ~written;
    return instruction->is_shift && reads_folded ? (int)cpu->folded_shift_penalty : 0;
}

static void add_operand_costs(const struct cpu_parameters *cpu,
                              const struct instruction *instruction, struct timing *timing)
{
    int flag_uops = instruction->reads_two_flags ? (int)cpu->two_flag_penalty : 0;
    int high_byte = instruction->reads_high_byte ? (int)cpu->high_byte_penalty : 0;
    timing->latency = (int16_t)(timing->latency + flag_uops + high_byte);
    timing->slots = (uint8_t)(timing->slots + flag_uops);
    if (flag_uops && timing->use_count && timing->use_count < SCHEDULE_MAX_USES)
        timing->uses[timing->use_count++] =
            (struct port_use){timing->uses[0].ports, (unsigned)flag_uops};
}

static void close_ports(uint32_t closed, struct timing *timing)
{
    for (struct port_use *use = timing->uses; use < timing->uses + timing->use_count; use++)
        if (use->ports & ~closed)
            use->ports &= ~closed;
}

static void add_instruction(struct planner *planner, unsigned index,
                            const struct decoded *const *instructions, bool takes_branch)
{
    const struct decoded *decoded = instructions[index];
    struct instruction instruction = decoded->instruction;
    struct timing timing = *decoded->timing;
    if (is_fused_nop(planner, index))
        timing.slots = 0;
    if (takes_branch) {
        timing.slots = timing.use_count = 1;
        timing.uses[0] = (struct port_use){planner->tables->branches, 1};
    }
    timing.latency = (int16_t)(timing.latency + unfolding_cycles(planner, &instruction) +
                               forwarding_cycles(&planner->tables->cpu->parameters, instructions,
                                                 planner->plan.instruction_count, index));
    add_operand_costs(&planner->tables->cpu->parameters, &instruction, &timing);
    add_false_dependences(planner->tables, &planner->is_dirty, &instruction, &timing);
    narrow_flags(planner, &instruction);
    if (instruction.is_vector)
        close_ports(planner->closed_ports, &timing);
    struct uop *uops = &planner->uops[planner->plan.uop_count];
    unsigned count = add_stack_sync(planner, &instruction, uops);
    count += expand_instruction(planner->tables, &instruction, &timing, uops + count);
    for (unsigned i = 0; i < count; i++)
        uops[i].instruction = (uint16_t)index;
    planner->plan.uop_count += count;
    struct planned_instruction *planned = &planner->instructions[index];
    planned->slots = uops[count - 1].slots;
    planned->decoded_uops =
        planned->slots - expansion_splits(&planner->tables->cpu->parameters, &instruction);
}

/* A scheduler steers a flexible micro-op away from the ports that others cannot do without. */
static void prefer_spare_ports(struct uop *uops, unsigned count)
{
    uint32_t needed[MAX_PORTS + 1] = {0}; /* by micro-ops that have so many to choose from */
    for (unsigned i = 0; i < count; i++)
        needed[__builtin_popcount(uops[i].ports)] |= uops[i].ports;
    for (struct uop *uop = uops; uop < uops + count; uop++) {
        uop->preferred = uop->ports;
        for (int choices = 1; choices < __builtin_popcount(uop->ports); choices++)
            if (uop->preferred & ~needed[choices])
                uop->preferred &= ~needed[choices];
        uop->preferred &= ~PORT_FREE;
    }
}

const struct plan *planner_plan(struct planner *planner, uint64_t address,
                                const struct decoded *const *instructions, unsigned count)
{
    struct plan *plan = &planner->plan;
    *plan = (struct plan){.address = address,
                          .scheduled = planner->tables->scheduled,
                          .vector_queue = planner->tables->vector_queue,
                          .instructions = planner->instructions,
                          .instruction_count = count,
                          .uops = planner->uops,
                          .steps = planner->steps};
    planner->latest_flags = REGISTER_NONE;
    planner->offset_pointer = REGISTER_NONE;
    planner->has_zeroed_flags = false;
    planner->folded = 0;
    planner->is_dirty = starts_dirty(instructions, count);
    planner->closed_ports = 0;
    for (unsigned i = 0; i < count; i++) {
        planner->instructions[i] =
            (struct planned_instruction){.instruction = &instructions[i]->instruction};
        if (instructions[i]->instruction.is_wide)
            planner->closed_ports = planner->tables->narrow_only;
    }
    for (unsigned i = 0; i < count; i++) {
        bool has_next = i + 1 < count;
        const struct instruction *next = &instructions[i + has_next]->instruction;
        bool is_pair = has_next && fuses_with_next(planner, &instructions[i]->instruction, next);
        add_instruction(planner, i, instructions, is_pair && next->fusion == FUSION_BRANCH);
        i += is_pair;
    }
    prefer_spare_ports(planner->uops, plan->uop_count);
    const struct instruction *last = &instructions[count - 1]->instruction;
    if (last->repeat)
        plan->step_count = expand_string_step(planner->tables, last, planner->steps);
    for (unsigned i = 0; i < plan->step_count; i++)
        planner->steps[i].instruction = (uint16_t)(count - 1);
    return plan;
}
