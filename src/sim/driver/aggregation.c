#include "sim/driver/aggregation.h"

#include "base/hot.h"
#include "profile/packing.h"
#include "sim/driver/kernel_charges.h"
#include "trace/format/trace.h"

#include <string.h>

#define KEY_LEAD ((size_t)3)

struct sort_key {
    unsigned object, region_set;
    uint64_t address;
    const struct block_account *account;
};

static int compare_keys(const void *first, const void *second)
{
    const struct sort_key *a = first, *b = second;
    if (a->object != b->object)
        return a->object < b->object ? -1 : 1;
    return (a->address > b->address) - (a->address < b->address);
}

static void add_key(GArray *keys, const struct block_account *account, unsigned region_set)
{
    struct sort_key key = {account->block->object->number, region_set,
                           account->block->object_address, account};
    if (account->executions)
        g_array_append_val(keys, key);
}

static GArray *sort_executed_blocks(const struct simulation *simulation)
{
    GArray *keys = g_array_new(false, false, sizeof(struct sort_key));
    for (unsigned number = 0; number < simulation->code.blocks->len; number++)
        add_key(keys,
                &g_array_index(simulation->visits[true], struct visited_block, number).account, 0);
    for (unsigned i = 0; i < simulation->accounts->len; i++) {
        const struct context_account *other = simulation->accounts->pdata[i];
        if (other->is_counted)
            add_key(keys, &other->account, other->region_set);
    }
    g_array_sort(keys, compare_keys);
    return keys;
}

struct entry {
    const struct decoded *decoded;
    struct costs costs;
};

/* An address holds several instructions where code was rewritten. */
struct place {
    uint64_t address;
    struct entry first;
    GArray *later;       /* of struct entry; NULL if there are none */
    GHashTable *numbers; /* from an instruction to its index in `later`, plus 1 */
};

/* Blocks come by address, so only the latest few addresses can still be added to. */
struct summing {
    struct aggregation *aggregation;
    GArray *open;       /* of struct place, by address */
    GByteArray *packed; /* the costs of the current object's closed entries */
    uint64_t carried[STALL_COUNT];
    struct costs *region_sets; /* by number, with stalls in ticks */
};

static struct costs *find_at(struct place *place, const struct decoded *decoded)
{
    if (place->first.decoded == decoded)
        return &place->first.costs;
    if (!place->later) {
        place->later = g_array_new(false, false, sizeof(struct entry));
        place->numbers = g_hash_table_new(NULL, NULL);
    }
    unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(place->numbers, decoded));
    if (!number) {
        struct entry entry = {.decoded = decoded};
        number = g_array_append_val(place->later, entry)->len;
        g_hash_table_insert(place->numbers, (void *)decoded, GUINT_TO_POINTER(number));
    }
    return &g_array_index(place->later, struct entry, number - 1).costs;
}

/* Blocks overlap, so an address may be open already: at `cursor` or after it. */
static struct costs *find_entry(GArray *open, unsigned *cursor, uint64_t address,
                                const struct decoded *decoded)
{
    for (; *cursor < open->len; ++*cursor) {
        struct place *known = &g_array_index(open, struct place, *cursor);
        if (known->address > address)
            break;
        if (known->address == address)
            return find_at(known, decoded);
    }
    struct place place = {.address = address, .first.decoded = decoded};
    g_array_insert_val(open, *cursor, place);
    return &g_array_index(open, struct place, *cursor).first.costs;
}

/* Each fraction of a cycle is carried to the next instruction, so that none is lost. */
static void round_costs(struct costs *costs, uint64_t *carried)
{
    for (unsigned stall = 0; stall < STALL_COUNT; stall++) {
        uint64_t ticks = carried[stall] + costs->stalls[stall];
        carried[stall] = ticks % TICKS_PER_CYCLE;
        costs->stalls[stall] = ticks / TICKS_PER_CYCLE;
        costs->metrics[METRIC_CYCLES] += costs->stalls[stall];
    }
    costs->metrics[METRIC_KERNEL_CYCLES] = costs->stalls[STALL_KERNEL];
    costs->metrics[METRIC_USER_CYCLES] =
        costs->metrics[METRIC_CYCLES] - costs->stalls[STALL_KERNEL];
}

static void count_opcode(GHashTable *opcodes, const struct decoded *decoded, uint64_t executions)
{
    struct opcode_use *use = g_hash_table_lookup(opcodes, decoded->instruction.opcode);
    if (!use) {
        use = g_memdup2(&(struct opcode_use){.example = decoded}, sizeof *use);
        g_hash_table_insert(opcodes, (char *)decoded->instruction.opcode, use);
    }
    use->executions += executions;
}

static void close_entry(struct summing *summing, uint64_t address, struct entry *entry)
{
    struct aggregation *aggregation = summing->aggregation;
    const struct decoded *decoded = entry->decoded;
    round_costs(&entry->costs, summing->carried);
    costs_add(&aggregation->totals, &entry->costs);
    pack_costs(summing->packed, &entry->costs);
    struct recorded_instruction recorded = {.address = address, .size = decoded->encoding.size};
    memcpy(recorded.bytes, decoded->encoding.bytes, sizeof recorded.bytes);
    g_array_append_val(aggregation->instructions, recorded);
    count_opcode(aggregation->opcodes, decoded, entry->costs.metrics[METRIC_INSTRUCTIONS]);
    struct aggregation_doubt doubt = {decoded, entry->costs.metrics[METRIC_INSTRUCTIONS],
                                      entry->costs.metrics[METRIC_UNMODELLED_INSTRUCTIONS] > 0};
    if (doubt.is_unmodelled || decoded->instruction.hides_address)
        g_array_append_val(aggregation->doubts, doubt);
}

static void close_place(struct summing *summing, struct place *place)
{
    close_entry(summing, place->address, &place->first);
    if (!place->later)
        return;
    for (unsigned i = 0; i < place->later->len; i++)
        close_entry(summing, place->address, &g_array_index(place->later, struct entry, i));
    g_array_unref(place->later);
    g_hash_table_unref(place->numbers);
}

static void close_entries_below(struct summing *summing, uint64_t address)
{
    struct place *open = (struct place *)summing->open->data;
    unsigned count = 0;
    while (count < summing->open->len && open[count].address < address)
        close_place(summing, &open[count++]);
    if (count)
        g_array_remove_range(summing->open, 0, count);
}

static void add_events(struct costs *costs, const uint64_t *events)
{
    for (unsigned metric = 0; metric < METRIC_COUNT; metric++)
        if (metric_origin(metric) >= ORIGIN_BRANCH)
            costs->metrics[metric] += *events++;
}

/* The stalls are in ticks until they are rounded. */
static void add_counters(struct costs *costs, const struct instruction_counters *counters)
{
    for (unsigned stall = 0; stall < STALL_COUNT; stall++)
        costs->stalls[stall] += counters->ticks[stall];
    add_events(costs, counters->events);
}

static void add_charge(struct costs *costs, const struct kernel_charge *charge)
{
    costs->stalls[STALL_KERNEL] += charge->cycles << TICK_BITS;
    costs->metrics[METRIC_PAGE_FAULTS] += charge->fault ? charge->count : 0;
}

static void add_kernel(struct summing *summing, struct simulation *simulation,
                       const struct sort_key *key)
{
    const struct code_block *block = key->account->block;
    g_autoptr(GArray) charges = kernel_charges_take(simulation->kernel_charges,
                                                    (struct charged_place){block, key->region_set});
    for (unsigned i = 0; charges && i < charges->len; i++) {
        const struct kernel_charge *charge = &g_array_index(charges, struct kernel_charge, i);
        uint64_t address = block->object_address;
        for (unsigned before = 0; before < charge->instruction; before++)
            address += block->instructions[before]->encoding.size;
        unsigned cursor = 0;
        add_charge(
            find_entry(summing->open, &cursor, address, block->instructions[charge->instruction]),
            charge);
        if (key->region_set)
            add_charge(&summing->region_sets[key->region_set], charge);
        struct kernel_row row = kernel_charge_row(charge, simulation->kernel->arch);
        row.object = summing->aggregation->objects->len + 1;
        row.address = address;
        g_array_append_val(summing->aggregation->kernel_rows, row);
    }
}

static void add_block(struct summing *summing, struct simulation *simulation,
                      const struct sort_key *key)
{
    const struct block_account *account = key->account;
    const struct code_block *block = account->block;
    struct engine *engine = simulation->engine;
    struct instruction_counters by_instruction[TRACE_MAX_INSTRUCTIONS];
    if (engine)
        engine->methods->read_counters(engine, account->counters, account->executions,
                                       by_instruction);
    uint64_t address = block->object_address;
    close_entries_below(summing, address);
    unsigned cursor = 0;
    for (unsigned i = 0; i < block->count; i++) {
        struct costs *costs = find_entry(summing->open, &cursor, address, block->instructions[i]);
        simulation_count(block, i, account->executions, costs);
        if (engine)
            add_counters(costs, &by_instruction[i]);
        address += block->instructions[i]->encoding.size;
    }
    for (unsigned i = 0; key->region_set && i < block->count; i++) {
        simulation_count(block, i, account->executions, &summing->region_sets[key->region_set]);
        if (engine)
            add_counters(&summing->region_sets[key->region_set], &by_instruction[i]);
    }
    add_kernel(summing, simulation, key);
}

static void start_rounding(uint64_t *carried)
{
    for (unsigned stall = 0; stall < STALL_COUNT; stall++)
        carried[stall] = TICKS_PER_CYCLE / 2;
}

/* A region is rounded as the totals are, so one that is all of the selection equals them. */
static void sum_regions(struct aggregation *aggregation, const struct region_sets *region_sets,
                        const struct costs *costs)
{
    g_array_set_size(aggregation->regions, region_sets->map->regions->len);
    struct costs *regions = (struct costs *)aggregation->regions->data;
    for (unsigned number = 1; number < region_sets->all->len; number++) {
        const struct region_set *region_set = region_sets->all->pdata[number];
        size_t size;
        const unsigned *members = g_bytes_get_data(region_set->regions, &size);
        for (size_t i = 0; i < size / sizeof *members; i++)
            costs_add(&regions[members[i]], &costs[number]);
    }
    for (unsigned i = 0; i < aggregation->regions->len; i++) {
        uint64_t carried[STALL_COUNT];
        start_rounding(carried);
        round_costs(&regions[i], carried);
    }
}

/* In order of address, a large program's blocks lie all over memory. */
ALWAYS_INLINE void fetch_ahead(const struct sort_key *key, size_t left)
{
    if (left <= 3 * KEY_LEAD)
        return;
    __builtin_prefetch(key[3 * KEY_LEAD].account);
    const struct code_block *far = key[2 * KEY_LEAD].account->block;
    __builtin_prefetch(&far->count);
    __builtin_prefetch(far->instructions);
    const struct code_block *near = key[KEY_LEAD].account->block;
    for (unsigned i = 0; i < near->count; i++) {
        __builtin_prefetch(&near->instructions[i]->encoding);
        __builtin_prefetch(&near->instructions[i]->instruction.flow);
    }
}

static void add_blocks(struct aggregation *aggregation, struct simulation *simulation)
{
    GArray *keys = sort_executed_blocks(simulation);
    const struct sort_key *key = (struct sort_key *)keys->data;
    struct summing summing = {.aggregation = aggregation,
                              .open = g_array_new(false, false, sizeof(struct place)),
                              .region_sets =
                                  g_new0(struct costs, simulation->region_sets.all->len)};
    start_rounding(summing.carried);
    for (unsigned i = 0; i < keys->len;) {
        const struct code_object *object = simulation->code.objects->pdata[key[i].object];
        unsigned first = aggregation->instructions->len;
        summing.packed = g_byte_array_new();
        for (; i < keys->len && key[i].object == object->number; i++) {
            fetch_ahead(&key[i], keys->len - i);
            add_block(&summing, simulation, &key[i]);
        }
        close_entries_below(&summing, UINT64_MAX);
        struct recorded_object recorded = {.path = object->path,
                                           .symbols = object->symbols,
                                           .is_main = object->is_main,
                                           .instruction_count =
                                               aggregation->instructions->len - first,
                                           .costs = summing.packed};
        g_array_append_val(aggregation->objects, recorded);
        aggregation->object_ids[object->number] = aggregation->objects->len;
    }
    kernel_rows_merge(aggregation->kernel_rows);
    sum_regions(aggregation, &simulation->region_sets, summing.region_sets);
    g_free(summing.region_sets);
    g_array_unref(summing.open);
    g_array_unref(keys);
}

static void point_at_instructions(struct aggregation *aggregation)
{
    const struct recorded_instruction *recorded =
        (struct recorded_instruction *)aggregation->instructions->data;
    for (unsigned i = 0; i < aggregation->objects->len; i++) {
        struct recorded_object *object =
            &g_array_index(aggregation->objects, struct recorded_object, i);
        object->instructions = recorded;
        recorded += object->instruction_count;
    }
}

/* Shares out whole cycles in proportion to ticks. */
struct sharing {
    uint64_t cycles, ticks;
};

static uint64_t take_share(struct sharing *left, uint64_t ticks)
{
    __extension__ typedef unsigned __int128 wide;
    uint64_t share = ticks < left->ticks
                         ? (uint64_t)(((wide)left->cycles * ticks + left->ticks / 2) / left->ticks)
                         : left->cycles;
    left->cycles -= share;
    left->ticks -= ticks;
    return share;
}

/* Sampling estimates a thread's misses apart from its instructions', so these too are shared out.
 */
static void share_estimate(struct aggregation *aggregation, const GPtrArray *threads,
                           enum metric metric)
{
    struct costs *costs = aggregation->thread_costs;
    struct sharing left = {aggregation->totals.metrics[metric], 0};
    for (unsigned i = 0; i < threads->len; i++)
        left.ticks += costs[i].metrics[metric];
    if (!left.ticks) {
        costs[0].metrics[metric] = left.cycles;
        return;
    }
    for (unsigned i = 1; i <= threads->len; i++) {
        uint64_t *amount = &costs[i % threads->len].metrics[metric];
        *amount = take_share(&left, *amount);
    }
}

static void list_threads(struct aggregation *aggregation, const GPtrArray *threads,
                         struct thread_counters *sum)
{
    struct simulated_thread *const *simulated = (void *)threads->pdata;
    for (unsigned i = 0; i < threads->len; i++) {
        sum->ticks += simulated[i]->counters.ticks;
        for (unsigned cause = 0; cause < CAUSE_COUNT; cause++)
            sum->causes[cause] += simulated[i]->counters.causes[cause];
    }
    struct costs *costs = aggregation->thread_costs = g_new0(struct costs, threads->len + 1);
    memcpy(costs[0].metrics, aggregation->totals.metrics, sizeof costs[0].metrics);
    for (unsigned metric = 0; metric < METRIC_COUNT; metric++)
        if (metric_origin(metric) >= ORIGIN_CLOCK)
            costs[0].metrics[metric] = 0;
    for (unsigned i = 1; i < threads->len; i++) {
        costs[i] = simulated[i]->counts;
        for (unsigned metric = 0; metric < METRIC_COUNT; metric++)
            costs[0].metrics[metric] -= costs[i].metrics[metric];
    }
    for (unsigned i = 0; i < threads->len; i++) {
        costs[i].metrics[METRIC_USER_CYCLES] = simulated[i]->counters.ticks;
        costs[i].metrics[METRIC_KERNEL_CYCLES] = simulated[i]->kernel_cycles;
        costs[i].metrics[METRIC_PAGE_FAULTS] = simulated[i]->page_faults;
        add_events(&costs[i], simulated[i]->counters.events);
    }
    for (unsigned metric = 0; metric < METRIC_COUNT; metric++)
        if (metric == METRIC_USER_CYCLES || metric_origin(metric) >= ORIGIN_BRANCH)
            share_estimate(aggregation, threads, metric);
    for (unsigned i = 0; i < threads->len; i++) {
        costs[i].metrics[METRIC_CYCLES] =
            costs[i].metrics[METRIC_USER_CYCLES] + costs[i].metrics[METRIC_KERNEL_CYCLES];
        struct recorded_thread thread = {.process = simulated[i]->process, .costs = &costs[i]};
        g_array_append_val(aggregation->threads, thread);
    }
}

static void list_details(struct aggregation *aggregation, const struct thread_counters *sum)
{
    static const struct stall_detail details[CAUSE_COUNT] = {
        [CAUSE_FETCH_BANDWIDTH] = {STALL_FRONTEND, "fetch_bandwidth", 0},
        [CAUSE_FETCH_DECODE] = {STALL_FRONTEND, "decoders", 0},
        [CAUSE_FETCH_TARGET] = {STALL_FRONTEND, "unknown_branch_target", 0},
        [CAUSE_FETCH_MISS] = {STALL_FRONTEND, "instruction_cache", 0},
        [CAUSE_TLB] = {STALL_MEMORY, "tlb", 0},
        [CAUSE_L2] = {STALL_MEMORY, "l2", 0},
        [CAUSE_L3] = {STALL_MEMORY, "l3", 0},
        [CAUSE_DRAM] = {STALL_MEMORY, "dram", 0},
        [CAUSE_COHERENCE] = {STALL_MEMORY, "coherence", 0},
        [CAUSE_STORE_FORWARD] = {STALL_MEMORY, "store_forwarding", 0},
        [CAUSE_STORE_BUFFER] = {STALL_MEMORY, "store_buffer", 0},
        [CAUSE_SERIALISING] = {STALL_OTHER, "serialising", 0},
        [CAUSE_SPIN] = {STALL_OTHER, "spinning", 0},
    };
    struct sharing left[STALL_COUNT] = {0};
    for (unsigned cause = CAUSE_FETCH_BANDWIDTH; cause < CAUSE_COUNT; cause++) {
        left[details[cause].stall].cycles = aggregation->totals.stalls[details[cause].stall];
        left[details[cause].stall].ticks += sum->causes[cause];
    }
    for (unsigned cause = CAUSE_FETCH_BANDWIDTH; cause < CAUSE_COUNT; cause++) {
        struct stall_detail detail = details[cause];
        detail.cycles = take_share(&left[detail.stall], sum->causes[cause]);
        g_array_append_val(aggregation->details, detail);
    }
}

void aggregation_init(struct aggregation *aggregation, struct simulation *simulation)
{
    *aggregation = (struct aggregation){
        .opcodes = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .doubts = g_array_new(false, false, sizeof(struct aggregation_doubt)),
        .instructions = g_array_new(false, false, sizeof(struct recorded_instruction)),
        .objects = g_array_new(false, false, sizeof(struct recorded_object)),
        .threads = g_array_new(false, false, sizeof(struct recorded_thread)),
        .details = g_array_new(false, false, sizeof(struct stall_detail)),
        .regions = g_array_new(false, true, sizeof(struct costs)),
        .kernel_rows = g_array_new(false, false, sizeof(struct kernel_row)),
        .object_ids = g_new0(unsigned, simulation->code.objects->len),
    };
    if (simulation->engine)
        simulation->engine->methods->finish(simulation->engine);
    add_blocks(aggregation, simulation);
    point_at_instructions(aggregation);
    struct thread_counters sum = {0};
    list_threads(aggregation, simulation->threads, &sum);
    /* The finer causes are all in the caches and the front end. */
    if (simulation->engine && metric_set_has(simulation->engine->modelled, METRIC_L1D_MISSES))
        list_details(aggregation, &sum);
}

void aggregation_clear(struct aggregation *aggregation)
{
    for (unsigned i = 0; i < aggregation->objects->len; i++)
        g_byte_array_unref(
            (GByteArray *)g_array_index(aggregation->objects, struct recorded_object, i).costs);
    g_array_unref(aggregation->doubts);
    g_hash_table_unref(aggregation->opcodes);
    g_array_unref(aggregation->instructions);
    g_array_unref(aggregation->objects);
    g_array_unref(aggregation->threads);
    g_array_unref(aggregation->details);
    g_array_unref(aggregation->regions);
    g_array_unref(aggregation->kernel_rows);
    g_free(aggregation->thread_costs);
    g_free(aggregation->object_ids);
}
