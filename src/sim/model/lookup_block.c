#include "sim/model/lookup_block.h"

#include "sim/model/predictor.h"
#include "trace/format/trace.h"

#include <glib.h>

static bool is_access(const struct uop *uop)
{
    return uop->kind == UOP_LOAD || uop->kind == UOP_STORE;
}

/* A core that renames by name, as AMD's do, predicts for more kinds of access than one that only
 * predicts. An index seldom keeps its value, so there it needs the prediction. */
static uint16_t renaming_form(const struct cpu_parameters *cpu,
                              const struct instruction *instruction)
{
    uint16_t name = instruction->address_form & ~FORM_PREDICTABLE;
    if (cpu->predicts_words && !instruction->is_word_access)
        return 0;
    if (!cpu->renames_memory) {
        if (!cpu->predicts_words && !instruction->is_plain_access)
            return 0;
        return (cpu->predicts_renaming ? FORM_PREDICTABLE : 0) |
               (cpu->renames_stack && instruction->names_stack ? name : 0);
    }
    if (instruction->accesses_vector || instruction->extends_zero)
        return 0;
    return cpu->predicts_renaming ? FORM_PREDICTABLE | (instruction->is_indexed ? 0 : name) : name;
}

static double load_latency(const struct cpu_parameters *cpu, const struct instruction *instruction)
{
    const struct sum *sum = &instruction->sum;
    bool is_complex = sum->index && (sum->scale > 1 || (sum->base && sum->displacement));
    return (instruction->accesses_vector ? cpu->vector_load_latency : cpu->l1d_latency) +
           is_complex * cpu->complex_address_penalty;
}

static bool is_hinted(const struct cpu_parameters *cpu, const struct instruction *instruction)
{
    if (instruction->cache_hint == HINT_NON_TEMPORAL)
        return cpu->write_combining_buffers > 0 && !cpu->perfect_data_cache;
    return instruction->is_prefetch || instruction->cache_hint;
}

static unsigned site_flags(const struct cpu_parameters *cpu, const struct instruction *instruction,
                           bool is_store, bool is_first)
{
    if (instruction->elements)
        return SITE_ELEMENT;
    unsigned half = is_first ? SITE_LOW_HALF : SITE_HIGH_HALF;
    return (access_parts(cpu, instruction) > 1 ? half : 0) |
           (is_store && instruction->is_masked ? SITE_MASKED_STORE : 0);
}

static enum access_use use_of(const struct instruction *instruction, bool is_store)
{
    /* The others that both load and store do so in two places. */
    bool updates = instruction->loads && instruction->stores && !instruction->repeat &&
                   !instruction->steps_pointers && !instruction->steps_stack &&
                   !flow_is_call(instruction->flow);
    if (is_store)
        return updates ? USE_FREELY : USE_STORE;
    return !updates ? USE_LOAD : instruction->ordering == ORDERING_ATOMIC ? USE_ATOMIC : USE_UPDATE;
}

static enum atomic_kind atomic_kind_of(const struct plan *plan, unsigned index)
{
    const struct instruction *instruction = plan->instructions[index].instruction;
    const char *opcode = instruction->opcode;
    if (instruction->ordering != ORDERING_ATOMIC || !opcode)
        return ATOMIC_OTHER;
    if (strstr(opcode, "CMPXCHG") || g_str_has_prefix(opcode, "CAS"))
        return ATOMIC_COMPARE;
    if (strstr(opcode, "XCHG") || g_str_has_prefix(opcode, "SWP"))
        return ATOMIC_SWAP;
    bool is_tested = index + 1 < plan->instruction_count &&
                     plan->instructions[index + 1].instruction->flow == FLOW_CONDITIONAL;
    return is_tested ? ATOMIC_TESTED : ATOMIC_OTHER;
}

static struct access_site site_of(const struct cpu_parameters *cpu, const struct plan *plan,
                                  const struct uop *uop, const struct access_site *previous)
{
    const struct instruction *instruction = plan->instructions[uop->instruction].instruction;
    bool is_vector = instruction->accesses_vector;
    uint64_t address = plan->address;
    for (unsigned i = 0; i < uop->instruction; i++)
        address += plan->instructions[i].instruction->size;
    unsigned number = trace_site(uop->instruction, uop->kind == UOP_STORE);
    bool is_first = !previous || (previous->site & SITE_NUMBER_MASK) != number;
    unsigned flags = site_flags(cpu, instruction, uop->kind == UOP_STORE, is_first);
    if (!flags && is_hinted(cpu, instruction))
        flags = SITE_BOTH_HALVES;
    bool is_combined = is_hinted(cpu, instruction) && instruction->cache_hint == HINT_NON_TEMPORAL;
    return (struct access_site){
        .use = use_of(instruction, uop->kind == UOP_STORE),
        .atomic = atomic_kind_of(plan, uop->instruction),
        .hint = instruction->cache_hint,
        .is_hinted = is_hinted(cpu, instruction),
        .is_locked = instruction->ordering == ORDERING_ATOMIC && uop->kind == UOP_LOAD &&
                     cpu->split_lock_cycles > 0,
        .site = (uint16_t)(number | flags),
        .own = (uint16_t)(scatter(address) >> 40),
        .pairing = {.address_form = renaming_form(cpu, instruction),
                    .source = (uint8_t)(scatter(address) >> 56),
                    .never_forwards =
                        is_combined || (flags & SITE_MASKED_STORE && !cpu->forwards_full_masks)},
        .widest = instruction->operand_bytes ? instruction->operand_bytes : UINT16_MAX,
        .latency = (uint8_t)load_latency(cpu, instruction),
        .forward = (uint8_t)(is_vector ? cpu->vector_forward_latency : cpu->store_forward_latency),
    };
}

static struct block *lay_out(struct arena *blocks, const struct cpu_parameters *cpu,
                             const struct plan *plan, const struct uop *uops, unsigned count,
                             unsigned *histories)
{
    unsigned sites = 0;
    for (unsigned i = 0; i < count; i++)
        sites += is_access(&uops[i]);
    struct block *block = arena_take(blocks, sizeof *block + sites * sizeof *block->sites);
    for (unsigned i = 0; i < count; i++) {
        if (!is_access(&uops[i]))
            continue;
        struct access_site *site = &block->sites[block->site_count++];
        *site = site_of(cpu, plan, &uops[i], site > block->sites ? site - 1 : NULL);
        block->has_hints |= site->is_hinted;
    }
    for (unsigned i = 0; i < sites; i++) {
        struct access_site *site = &block->sites[i];
        if (site->site & 1)
            continue;
        bool is_later_part = i && !((site[-1].site ^ site->site) & SITE_NUMBER_MASK);
        site->history = is_later_part ? site[-1].history : (uint16_t)(*histories)++;
        /* A load starts by expecting its own instruction's store, if any. */
        if (i + 1 == sites || site[1].site != site->site + 1)
            site->pairing.source = 0;
    }
    return block;
}

struct block *lookup_block_new(struct arena *blocks, size_t *state_bytes,
                               const struct cpu_parameters *cpu, const struct plan *plan)
{
    unsigned count = plan->instruction_count, histories = 0;
    struct block *block = lay_out(blocks, cpu, plan, plan->uops, plan->uop_count, &histories);
    block->instruction_count = (uint16_t)count;
    block->repeat = plan->instructions[count - 1].instruction->repeat;
    block->address = block->end = plan->address;
    for (unsigned i = 0; i < count; i++) {
        block->end += plan->instructions[i].instruction->size;
        block->decoded_uops += plan->instructions[i].decoded_uops;
    }
    block->branch =
        (uint16_t)(count - 1 -
                   (count > 1 && plan->instructions[count - 2].instruction->has_delay_slot));
    const struct instruction *branch = plan->instructions[block->branch].instruction;
    block->flow = flow_of_block(branch, block->branch == count - 1);
    block->base_place = predictor_base_place(block->end);
    block->is_predicated = branch->is_predicated;
    block->high_bits = cpu->truncates_targets && plan->is_in_executable;
    block->harness_bytes = (uint16_t)plan->harness_bytes;
    if (plan->step_count)
        block->step = lay_out(blocks, cpu, plan, plan->steps, plan->step_count, &histories);
    block->state = (uint32_t)*state_bytes;
    size_t bytes = sizeof(struct block_state) + histories * sizeof(struct load_history);
    *state_bytes += (bytes + sizeof(uint64_t) - 1) & -sizeof(uint64_t);
    return block;
}
