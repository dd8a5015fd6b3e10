#include "sim/decode/expansion.h"

#include <glib.h>
#include <math.h>

enum {
    SEARCH_CYCLES_PER_ELEMENT = 2
};

struct expansion {
    const struct timing_tables *tables;
    const struct cpu_parameters *cpu;
    const struct instruction *instruction;
    struct uop *next;
};

static struct uop *add_uop(struct expansion *expansion, struct port_use use)
{
    struct uop *uop = expansion->next++;
    *uop = (struct uop){.ports = use.ports,
                        .kind = use.cycles > 1 ? UOP_HELD : UOP_PLAIN,
                        .hold = (uint8_t)MIN(use.cycles, UINT8_MAX),
                        .writes = {REGISTER_DISCARD, REGISTER_DISCARD}};
    return uop;
}

static const struct port_use no_port = {PORT_FREE, 1};
static const struct register_set no_registers;

/* Moves as many of `sources` as fit into the micro-op. */
static void take_sources(struct uop *uop, struct register_set *sources)
{
    for (unsigned i = 0; i < sizeof uop->reads && sources->count; i++)
        uop->reads[i] = sources->numbers[--sources->count];
}

/* Adds a micro-op that waits for some of `sources`, and puts its result in their place. */
static void gather(struct expansion *expansion, struct port_use use, struct register_set *sources)
{
    struct uop *uop = add_uop(expansion, use);
    take_sources(uop, sources);
    uop->writes[0] = REGISTER_GATHERED;
    register_set_add(sources, REGISTER_GATHERED);
}

static struct uop *add_reader(struct expansion *expansion, struct port_use use,
                              struct register_set sources)
{
    while (sources.count > sizeof expansion->next->reads)
        gather(expansion, no_port, &sources);
    struct uop *uop = add_uop(expansion, use);
    take_sources(uop, &sources);
    return uop;
}

/* Makes `uop`, the latest, the producer of `results`. */
static void give_results(struct expansion *expansion, struct uop *uop,
                         const struct register_set *results)
{
    for (unsigned i = 0; i < results->count; i++) {
        if (i && i % 2 == 0) {
            uop = add_uop(expansion, no_port);
            uop->reads[0] = results->numbers[0];
        }
        uop->writes[i % 2] = results->numbers[i];
    }
}

static struct register_set joined(struct register_set set, const struct register_set *more)
{
    for (unsigned i = 0; i < more->count; i++)
        register_set_add(&set, more->numbers[i]);
    return set;
}

/* An access wider than its port takes more than one turn. */
static struct port_use add_early_beats(struct expansion *expansion, uint32_t ports, double width,
                                       struct register_set *sources)
{
    unsigned beats = (unsigned)ceil(expansion->instruction->access_bytes / width);
    if (beats > 1 && access_parts(expansion->cpu, expansion->instruction) == 1)
        gather(expansion, (struct port_use){ports, beats - 1}, sources);
    return (struct port_use){ports, 1};
}

/* Where microcode issues the elements of a gather or scatter, it sets their pace. */
static void pace_elements(struct expansion *expansion)
{
    const struct instruction *instruction = expansion->instruction;
    double each = instruction->stores ? expansion->cpu->scatter_element_cycles
                                      : expansion->cpu->gather_element_cycles;
    unsigned cycles = (unsigned)lround(each * instruction->elements);
    if (cycles)
        add_uop(expansion, (struct port_use){expansion->tables->sequencer, cycles});
}

static uint32_t load_ports(const struct expansion *expansion)
{
    const struct instruction *instruction = expansion->instruction;
    if (instruction->access_bytes == WIDE_BYTES && !instruction->elements)
        return expansion->tables->wide_loads;
    return instruction->accesses_vector ? expansion->tables->vector_loads
                                        : expansion->tables->loads;
}

static struct uop *add_load_part(struct expansion *expansion, struct register_set address,
                                 uint8_t result)
{
    struct port_use use =
        add_early_beats(expansion, load_ports(expansion), expansion->cpu->load_bytes, &address);
    struct uop *uop = add_reader(expansion, use, address);
    uop->kind = UOP_LOAD;
    uop->writes[0] = result;
    return uop;
}

/* Returns the micro-op that has all the data. Parts do not wait for each other, so their misses
 * overlap. */
static struct uop *add_load(struct expansion *expansion, struct register_set address)
{
    struct uop *uop = add_load_part(expansion, address, REGISTER_LOADED);
    for (unsigned i = 1; i < access_parts(expansion->cpu, expansion->instruction); i++) {
        add_load_part(expansion, address, REGISTER_LATE);
        uop = add_reader(expansion, no_port,
                         (struct register_set){2, {REGISTER_LOADED, REGISTER_LATE}});
        uop->writes[0] = REGISTER_LOADED;
    }
    return uop;
}

static struct uop *add_store(struct expansion *expansion, struct register_set data,
                             const struct register_set *address)
{
    struct port_use use =
        add_early_beats(expansion, expansion->tables->stores, expansion->cpu->store_bytes, &data);
    /* A pair's second register can take the place of an index, unless loads would wait for it. */
    while (data.count > 1 + (address->count < 2 && expansion->cpu->loads_pass_stores))
        gather(expansion, no_port, &data);
    struct uop *uop = add_uop(expansion, use);
    uop->kind = UOP_STORE;
    take_sources(uop, &data);
    uop->reads[1] = address->count > 1 ? address->numbers[1] : uop->reads[1];
    uop->reads[2] = address->numbers[0];
    for (unsigned i = 1; i < access_parts(expansion->cpu, expansion->instruction); i++)
        *expansion->next++ = *uop;
    return expansion->next - 1;
}

static void combine_flags(struct expansion *expansion, struct register_set *sources)
{
    struct uop *uop = add_uop(expansion, no_port);
    for (unsigned flags = REGISTER_FLAGS; flags <= REGISTER_PARTIAL_FLAGS; flags++) {
        uop->reads[flags - REGISTER_FLAGS] = register_set_has(sources, flags) ? flags : 0;
        register_set_remove(sources, flags);
    }
    uop->writes[0] = REGISTER_LATE;
    uop->latency = (int16_t)expansion->cpu->compound_move_penalty;
    register_set_add(sources, REGISTER_LATE);
}

static double string_startup(const struct cpu_parameters *cpu,
                             const struct instruction *instruction)
{
    if (instruction->access_bytes > 1)
        return cpu->string_startup;
    return cpu->byte_string_startup + (instruction->loads ? 0 : cpu->byte_fill_penalty);
}

static void add_computation(struct expansion *expansion, const struct timing *timing,
                            struct register_set sources, const struct register_set *results)
{
    const struct instruction *instruction = expansion->instruction;
    int delay = timing->accumulator_latency ? timing->latency - timing->accumulator_latency
                                            : MIN(instruction->late_delay, timing->latency - 1);
    if (delay > 0 && register_set_has(&sources, instruction->late_read)) {
        struct uop *early = add_uop(expansion, no_port);
        early->reads[0] = instruction->late_read;
        early->writes[0] = REGISTER_LATE;
        early->latency = (int16_t)-delay;
        register_set_remove(&sources, instruction->late_read);
        register_set_add(&sources, REGISTER_LATE);
    }
    if (instruction->moves_on_compound && expansion->cpu->compound_move_penalty > 0)
        combine_flags(expansion, &sources);
    bool overlaps = instruction->ordering == ORDERING_ATOMIC && !expansion->cpu->atomics_drain;
    if (overlaps)
        add_uop(expansion, (struct port_use){expansion->tables->sequencer,
                                             (unsigned)expansion->cpu->atomic_latency});
    for (unsigned i = 1; i < timing->use_count; i++)
        if (!overlaps || timing->uses[i].ports != expansion->tables->sequencer)
            gather(expansion, timing->uses[i], &sources);
    struct uop *uop = add_reader(expansion, timing->use_count ? timing->uses[0] : no_port, sources);
    uop->latency = timing->latency;
    if (instruction->repeat) {
        uop->kind = UOP_MICROCODE;
        uop->latency = (int16_t)string_startup(expansion->cpu, instruction);
    }
    if (instruction->ordering == ORDERING_ATOMIC && !overlaps)
        uop->latency = (int16_t)expansion->cpu->atomic_latency;
    if (instruction->ordering && !overlaps)
        uop->kind = instruction->ordering == ORDERING_ATOMIC ? UOP_ATOMIC : UOP_SERIALISE;
    give_results(expansion, uop, results);
}

/* A load of several registers has each in turn, which matters where nothing can overtake it. */
static void give_loaded(struct expansion *expansion, struct uop *load)
{
    const struct register_set *results = &expansion->instruction->writes;
    int beats = expansion->instruction->access_bytes / (int)expansion->cpu->load_bytes;
    if (!expansion->cpu->in_order || results->count < 2 || beats < results->count) {
        give_results(expansion, load, results);
        return;
    }
    load->writes[0] = results->numbers[results->count - 1];
    for (int i = 0; i < results->count - 1; i++) {
        struct uop *uop = add_uop(expansion, no_port);
        uop->reads[0] = load->writes[0];
        uop->writes[0] = results->numbers[i];
        uop->latency = (int16_t)((i + 1 - results->count) * beats / results->count);
    }
}

static void add_transfer(struct expansion *expansion, const struct timing *timing)
{
    const struct instruction *instruction = expansion->instruction;
    struct register_set sources = instruction->reads;
    for (unsigned i = 0; i < timing->use_count; i++)
        add_uop(expansion, timing->uses[i]);
    /* The address register's new value waits for nothing but the address. */
    if (instruction->written_back) {
        struct uop *uop = add_reader(expansion, no_port, instruction->address);
        uop->latency = 1;
        uop->writes[0] = REGISTER_RESULT;
    }
    bool merges = instruction->loads && instruction->reads.count && !instruction->stores;
    if (instruction->loads) {
        struct uop *load = add_load(expansion, instruction->address);
        register_set_add(&sources, REGISTER_LOADED);
        if (merges)
            load = add_reader(expansion, no_port, sources);
        int extension = instruction->extends_sign ? (int)expansion->cpu->sign_extension_penalty : 0;
        load->latency = (int16_t)MAX(timing->latency, MAX(merges, extension));
        give_loaded(expansion, load);
    }
    if (instruction->stores)
        give_results(expansion, add_store(expansion, sources, &instruction->address),
                     &instruction->writes);
    if (instruction->written_back) {
        struct uop *uop = add_uop(expansion, no_port);
        uop->reads[0] = REGISTER_RESULT;
        uop->writes[0] = instruction->written_back;
    }
}

static void add_operation(struct expansion *expansion, const struct timing *timing)
{
    const struct instruction *instruction = expansion->instruction;
    struct register_set sources = instruction->reads, results = instruction->writes;
    const struct register_set *pointers =
        instruction->steps_pointers ? &instruction->address : &no_registers;
    for (unsigned i = 0; i < pointers->count; i++)
        register_set_remove(&results, pointers->numbers[i]);
    if (instruction->elements)
        pace_elements(expansion);
    if (instruction->loads) {
        add_load(expansion, instruction->address);
        register_set_add(&sources, REGISTER_LOADED);
    }
    /* A call's store does not wait for its target, and its branch must be the last to issue. */
    bool is_call = flow_is_call(instruction->flow);
    if (instruction->stores && is_call)
        add_store(expansion, no_registers, &instruction->address);
    else if (instruction->stores)
        register_set_add(&results, REGISTER_RESULT);
    add_computation(expansion, timing, sources, &results);
    if (instruction->stores && !is_call) {
        struct uop *store = add_store(expansion, (struct register_set){1, {REGISTER_RESULT}},
                                      &instruction->address);
        if (instruction->loads && expansion->cpu->updates_share_address)
            store->ports = PORT_FREE;
    }
    if (pointers->count) {
        struct uop *step = add_reader(expansion, no_port, *pointers);
        step->latency = 1;
        give_results(expansion, step, pointers);
    }
}

static unsigned slots_of(const struct cpu_parameters *cpu, const struct instruction *instruction,
                         const struct timing *timing)
{
    bool only_moves = instruction->costing >= COSTING_TRANSFER;
    unsigned slots = timing->slots + instruction->extra_slots;
    slots +=
        cpu->splits_memory_operations && instruction->stores && (!only_moves || instruction->loads);
    slots += expansion_splits(cpu, instruction);
    return slots;
}

unsigned expand_instruction(const struct timing_tables *tables,
                            const struct instruction *instruction, const struct timing *timing,
                            struct uop *uops)
{
    struct expansion expansion = {tables, &tables->cpu->parameters, instruction, uops};
    bool accesses = instruction->loads || instruction->stores;
    if (instruction->cache_hint == HINT_NON_TEMPORAL && !accesses)
        add_uop(&expansion, no_port)->kind = UOP_STORE_FENCE;
    if (instruction->is_prefetch)
        add_reader(&expansion, (struct port_use){tables->loads, 1}, instruction->address)->kind =
            UOP_LOAD;
    else if (!accesses || instruction->repeat)
        add_computation(&expansion, timing, joined(instruction->reads, &instruction->address),
                        &instruction->writes);
    else if (instruction->costing >= COSTING_TRANSFER)
        add_transfer(&expansion, timing);
    else
        add_operation(&expansion, timing);
    uops->leads = timing->leads;
    for (struct uop *uop = uops; uop < expansion.next; uop++) {
        uop->slack = timing->slack;
        if (binds_round_robin(expansion.cpu))
            uop->port_wait =
                uop->ports & tables->integers ? (uint8_t)expansion.cpu->port_patience : 0;
    }
    expansion.next[-1].slots = (uint8_t)slots_of(expansion.cpu, instruction, timing);
    return (unsigned)(expansion.next - uops);
}

unsigned expand_string_step(const struct timing_tables *tables,
                            const struct instruction *instruction, struct uop *uops)
{
    const struct cpu_parameters *cpu = &tables->cpu->parameters;
    struct expansion expansion = {tables, cpu, instruction, uops};
    /* Each step waits for the one before; but not for its accesses, which so overlap. */
    struct uop *pace = add_uop(&expansion, no_port);
    pace->kind = UOP_MICROCODE;
    pace->reads[0] = pace->writes[0] = REGISTER_MICROCODE;
    pace->latency = (int16_t)(instruction->repeat == REPEAT_BY_LINE
                                  ? ceil(cpu->line_bytes / cpu->string_bytes_per_cycle)
                                  : SEARCH_CYCLES_PER_ELEMENT);
    if (instruction->loads)
        add_load(&expansion, no_registers);
    if (instruction->stores)
        add_store(&expansion, (struct register_set){instruction->loads, {REGISTER_LOADED}},
                  &no_registers);
    expansion.next[-1].slots = 1;
    return (unsigned)(expansion.next - uops);
}
