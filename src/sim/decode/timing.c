#include "sim/decode/timing.h"

#include "sim/decode/change_index.h"
#include "sim/decode/correct.h"
#include "sim/decode/port_map.h"

#include <glib.h>
#include <stdio.h>

enum {
    /* LLVM gives this latency to microcoded instructions that nobody measured. */
    PLACEHOLDER_LATENCY = 100,
    MICROCODE_CYCLES = 30,
    MAX_SLOTS = 200,
    SHORTEST_DIVISION = 5,
};

static unsigned latency_of(struct decoder *decoder, const char *opcode)
{
    struct schedule schedule = {0};
    decoder_schedule_of(decoder, opcode, &schedule);
    return schedule.latency;
}

bool timing_tables_init(struct timing_tables *tables, const struct cpu *cpu,
                        struct decoder *decoder, struct error *error)
{
    *tables = (struct timing_tables){
        .cpu = cpu,
        .decoder = decoder,
        .load_latency = latency_of(decoder, cpu->arch->samples.load),
        .vector_load_latency = latency_of(decoder, cpu->arch->samples.vector_load),
        .fallbacks = fallbacks_new(),
        .changes = change_index_new(cpu->corrections.instructions),
    };
    if (!port_map_build(tables, error) || !correct_check(tables, error))
        return false;
    /* A fused pair goes where its branch would. */
    struct timing branch = {.is_modelled = true, .use_count = 1, .uses = {{tables->branches, 1}}};
    correct_timing(tables, cpu->arch->samples.branch, &branch);
    tables->branches = branch.uses[0].ports;
    for (unsigned i = 1; i < branch.use_count; i++)
        if (__builtin_popcount(branch.uses[i].ports) < __builtin_popcount(tables->branches))
            tables->branches = branch.uses[i].ports;
    return true;
}

void timing_tables_clear(struct timing_tables *tables)
{
    change_index_free(tables->changes);
    fallbacks_free(tables->fallbacks);
}

static struct timing default_timing(const struct timing_tables *tables, unsigned cycles)
{
    return (struct timing){.slots = (uint8_t)cycles,
                           .latency = (int16_t)cycles,
                           .use_count = 1,
                           .uses = {{tables->integers, cycles}}};
}

static bool is_eliminated(const struct cpu_parameters *cpu, const struct instruction *instruction)
{
    switch ((enum idiom)instruction->idiom) {
    case IDIOM_NONE:
        return false;
    case IDIOM_NOP:
        return true;
    case IDIOM_ZERO:
        return cpu->eliminates_zeroing;
    case IDIOM_MOVE:
        return cpu->eliminates_moves && (cpu->eliminates_extensions || !instruction->extends_zero);
    case IDIOM_VECTOR_MOVE:
        return cpu->eliminates_vector_moves;
    case IDIOM_SMALL_ADD:
        return cpu->folds_small_adds;
    }
    return false;
}

/* Some models let a division hold its port. It would then fill the scheduler like so many
 * micro-ops, though it is one, and leaves the port after a cycle. */
static void move_to_divider(const struct timing_tables *tables, struct timing *timing)
{
    struct port_use *use = timing->uses;
    if (timing->use_count != 1 || timing->slots > 2 || use->cycles < SHORTEST_DIVISION ||
        use->ports & (use->ports - 1) || !(use->ports & tables->scheduled))
        return;
    timing->uses[timing->use_count++] = (struct port_use){tables->divider, use->cycles};
    use->cycles = 1;
}

static struct timing convert(const struct timing_tables *tables, const struct schedule *schedule)
{
    struct timing timing = {.is_modelled = true, .latency = (int16_t)schedule->latency};
    for (unsigned i = 0; i < schedule->use_count; i++) {
        uint32_t ports = port_map_of_units(tables, schedule->uses[i].units);
        if (ports)
            timing.uses[timing.use_count++] =
                (struct port_use){ports, MIN(schedule->uses[i].cycles, MAX_HOLD)};
    }
    unsigned per_slot = (unsigned)tables->cpu->parameters.uops_per_slot;
    timing.slots = (uint8_t)CLAMP((schedule->uops + per_slot - 1) / per_slot, 1, MAX_SLOTS);
    move_to_divider(tables, &timing);
    return timing;
}

/* Takes out of an instruction's own entry the load and store that are timed apart. */
static void remove_accesses(const struct timing_tables *tables,
                            const struct instruction *instruction, struct timing *timing)
{
    bool is_transfer = instruction->costing == COSTING_TRANSFER;
    int load =
        (int)(instruction->accesses_vector ? tables->vector_load_latency : tables->load_latency);
    if (instruction->loads)
        timing->latency = (int16_t)MAX(timing->latency - load, !is_transfer);
    unsigned computing = 0;
    for (unsigned i = 0; i < timing->use_count; i++)
        computing += timing->uses[i].cycles;
    timing->slots = (uint8_t)CLAMP(computing, 1, timing->slots);
}

static struct timing uncorrected(const struct timing_tables *tables,
                                 const struct schedule *schedule)
{
    if (!schedule->is_known)
        return default_timing(tables, 1);
    if (schedule->latency == PLACEHOLDER_LATENCY)
        return default_timing(tables, MICROCODE_CYCLES);
    return convert(tables, schedule);
}

/* For a core with pipes of 512 bits that borrows the tables of one with 256, as Zen 5 does. */
static void pump_once(const struct timing_tables *tables, struct timing *timing)
{
    for (struct port_use *use = timing->uses; use < timing->uses + timing->use_count; use++)
        if (!(use->ports & tables->integers))
            use->cycles = (use->cycles + 1) / 2;
}

struct timing timing_of(const struct timing_tables *tables, const struct instruction *instruction,
                        const struct schedule *own)
{
    struct timing timing = {.is_modelled = true, .slots = 1};
    if (instruction->is_syscall || instruction->repeat ||
        is_eliminated(&tables->cpu->parameters, instruction))
        return timing;
    struct schedule twin;
    bool lacks_entry = !own->is_known && instruction->opcode;
    /* An atomic takes `atomic_latency`, so it needs no entry. */
    bool only_moves = instruction->costing == COSTING_FREE ||
                      (instruction->ordering == ORDERING_ATOMIC && lacks_entry) ||
                      (instruction->costing == COSTING_TRANSFER && lacks_entry);
    if ((instruction->costing == COSTING_TWIN || (lacks_entry && instruction->twin[0])) &&
        decoder_schedule_of(tables->decoder, instruction->twin, &twin) && twin.is_known) {
        timing = uncorrected(tables, &twin);
        correct_placeholder(tables, instruction->twin, &timing);
        correct_timing(tables, instruction->twin, &timing);
    } else if (!only_moves) {
        timing = uncorrected(tables, own);
        if (timing.is_modelled && (instruction->loads || instruction->stores))
            remove_accesses(tables, instruction, &timing);
    }
    correct_placeholder(tables, instruction->opcode, &timing);
    if (instruction->opcode) {
        char name[96];
        snprintf(name, sizeof name, "%s%s", instruction->opcode,
                 instruction->variant ? instruction->variant : "");
        correct_timing(tables, name, &timing);
    }
    if (instruction->is_wide && tables->llvm_double_pumps && !tables->cpu->parameters.double_pumps)
        pump_once(tables, &timing);
    return timing;
}
