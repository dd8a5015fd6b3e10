#include "sim/driver/simulation.h"

#include "base/huge_pages.h"
#include "sim/context/call_mark.h"
#include "sim/driver/image_layout.h"
#include "sim/driver/walker.h"
#include "trace/format/trace.h"

#include <string.h>

enum {
    VISIT_ROOM = 1 << 19, /* which costs nothing until it is used */
    VISITS_WORTH_HUGE_PAGES = 1 << 12,
};

struct simulation *simulation_new(struct decode_cache *decoder, struct engine *engine,
                                  const struct selection *selection, const char *main_path,
                                  const char *sysroot)
{
    struct simulation *simulation = g_new0(struct simulation, 1);
    code_init(&simulation->code, decoder, selection, main_path, sysroot);
    simulation->engine = engine;
    for (unsigned side = 0; side < 2; side++)
        simulation->visits[side] =
            g_array_sized_new(false, false, sizeof(struct visited_block), VISIT_ROOM);
    simulation->threads = g_ptr_array_new_with_free_func(g_free);
    simulation->entered = g_new0(bool, g_strv_length((char **)selection->functions) + 1);
    simulation->words = g_new(uint64_t, LONGEST_EXECUTION + PIECE_WORDS);
    simulation->observers = g_array_new(false, false, sizeof(struct block_observer));
    simulation->cuts = g_hash_table_new(NULL, NULL);
    simulation->processes = g_hash_table_new(NULL, NULL);
    simulation->memories = g_hash_table_new(NULL, NULL);
    simulation->programs = g_hash_table_new(NULL, NULL);
    simulation->layouts = g_ptr_array_new_with_free_func(image_layout_free);
    simulation->kernel_charges = kernel_charges_new();
    simulation->line_uses = g_array_new(false, false, sizeof(struct line_use));
    simulation->traced_processes = traced_processes_new();
    region_sets_init(&simulation->region_sets, simulation->code.regions);
    simulation->accounts = g_ptr_array_new();
    return simulation;
}

void simulation_observe(struct simulation *simulation, struct block_observer block_observer)
{
    g_array_append_val(simulation->observers, block_observer);
    if (!simulation->lockstep)
        simulation->lockstep = lockstep_new();
}

void simulation_observe_calls(struct simulation *simulation, struct call_observer observer)
{
    simulation->calls = observer;
    simulation->code.follows_calls = true;
}

void simulation_include_kernel(struct simulation *simulation, const struct cpu *cpu)
{
    simulation->kernel = cpu;
}

void simulation_keep_schedule(struct simulation *simulation)
{
    simulation->schedule = schedule_new();
}

bool simulation_doubts(const struct simulation *simulation, unsigned subject, uint64_t counted)
{
    return doubts_matter(&simulation->doubts, subject, counted) ||
           (simulation->is_unordered &&
            doubts_matter(&simulation->doubts_if_unordered, subject, counted));
}

#define METRIC_IF_COUNTED(id, name, origin, ...) | ((origin) == ORIGIN_EXECUTION) << METRIC_##id

metric_set simulation_metrics(const struct simulation *simulation)
{
    if (!simulation->engine)
        return 0 METRICS(METRIC_IF_COUNTED);
    return simulation->engine->modelled | (simulation->kernel ? KERNEL_METRICS : 0);
}

void simulation_drop_engine(struct simulation *simulation)
{
    if (simulation->engine)
        simulation->engine->methods->free(simulation->engine);
    simulation->engine = NULL;
}

void simulation_free(struct simulation *simulation)
{
    if (!simulation)
        return;
    simulation_drop_engine(simulation);
    code_clear(&simulation->code);
    g_hash_table_unref(simulation->cuts);
    g_hash_table_unref(simulation->processes);
    g_hash_table_unref(simulation->memories);
    g_hash_table_unref(simulation->programs);
    g_ptr_array_unref(simulation->layouts);
    g_hash_table_unref(simulation->kernel_charges);
    g_array_unref(simulation->line_uses);
    schedule_free(simulation->schedule);
    g_hash_table_unref(simulation->traced_processes);
    streams_free(simulation->streams);
    doubts_clear(&simulation->doubts);
    doubts_clear(&simulation->doubts_if_unordered);
    region_sets_clear(&simulation->region_sets);
    g_ptr_array_unref(simulation->accounts);
    g_clear_pointer(&simulation->accounts_by_key, g_hash_table_unref);
    g_clear_pointer(&simulation->lockstep, lockstep_free);
    for (unsigned side = 0; side < 2; side++)
        g_array_unref(simulation->visits[side]);
    g_ptr_array_unref(simulation->threads);
    g_array_unref(simulation->observers);
    g_free(simulation->entered);
    g_free(simulation->words);
    g_free(simulation);
}

void simulation_count(const struct code_block *block, unsigned index, uint64_t executions,
                      struct costs *costs)
{
    const struct instruction *instruction = &block->instructions[index]->instruction;
    uint64_t *metrics = costs->metrics;
    metrics[METRIC_INSTRUCTIONS] += executions;
    metrics[METRIC_UOPS] += executions * block->timed[index].uops;
    metrics[METRIC_BRANCHES] += executions * (instruction->flow != FLOW_NEXT);
    metrics[METRIC_LOADS] += executions * instruction->loads;
    metrics[METRIC_STORES] += executions * instruction->stores;
    metrics[METRIC_SYSCALLS] += executions * instruction->is_syscall;
    metrics[METRIC_UNMODELLED_INSTRUCTIONS] += executions * block->timed[index].is_unmodelled;
}

void simulation_add_block(struct simulation *simulation, struct code_block *block)
{
    struct visited_block visit = {
        .account.block = block,
        .routine = block->switches || block->saves ? UINT32_MAX : block->routine,
        .count = (uint16_t)block->count,
        .is_followed = block->leaves,
        .stays = block->leaves ? 0 : -1,
        .enters = block->enters != 0,
        .only_repeats = block->count == 1 && code_block_last(block)->repeat,
    };
    g_array_append_val(simulation->visits[true], visit);
    if (!selection_is_all(simulation->code.selection))
        g_array_append_val(simulation->visits[false], visit);
    for (unsigned side = 0; simulation->code.blocks->len == VISITS_WORTH_HUGE_PAGES && side < 2;
         side++)
        prefer_huge_pages(simulation->visits[side]->data, VISIT_ROOM * sizeof visit);
}

static void define_block(void *context, const struct trace_block *traced)
{
    struct simulation *simulation = context;
    simulation_add_block(simulation, code_define(&simulation->code, traced));
}

static void *start_thread(void *context)
{
    struct simulation *simulation = context;
    const struct selection *selection = simulation->code.selection;
    struct walker *walker = g_new0(struct walker, 1);
    walker->simulated = g_new0(struct simulated_thread, 1);
    walker->number = simulation->threads->len;
    walker->is_plain = !simulation->observers->len && selection_is_all(selection);
    walker->previous = SIZE_MAX;
    walker->was_counted = true;
    open_regions_init(&walker->where, &simulation->region_sets, NULL);
    walker->unfinished = g_array_new(false, false, sizeof(uint64_t));
    walker->owed = g_array_new(false, false, sizeof(struct kernel_charge));
    walker->ran = g_array_new(false, false, sizeof(uint32_t));
    if (simulation->calls.listen)
        walker->listener = simulation->calls.listen(simulation->calls.context, walker->number);
    struct mark_listener listener = walker_start_schedule(simulation, walker);
    if (simulation->engine)
        walker->engine_thread = simulation->engine->methods->start_thread(
            simulation->engine,
            (struct thread_outputs){&walker->simulated->counters, listener, simulation->lockstep,
                                    walker->simulated->schedule, simulation->line_uses,
                                    walker->number});
    g_ptr_array_add(simulation->threads, walker->simulated);
    return walker;
}

static void consume(void *context, void *thread, const uint64_t *words, size_t count)
{
    struct walker *walker = thread;
    (walker->ties.group ? walker_consume_in_turn : walker_consume)(context, walker, words, count);
}

static void place_thread(void *context, void *thread, const struct trace_origin *origin)
{
    struct simulation *simulation = context;
    struct walker *walker = thread;
    walker->simulated->process = origin->process;
    if (origin->forked_from) {
        walker_finish_block(simulation, origin->forked_from);
        walker_inherit_calls(simulation, walker, origin->forked_from);
    } else if (walker->number) {
        code_add_main(&simulation->code, origin->executable);
    }
    walker_join_process(simulation, walker, origin->process, origin->forked_from);
    if (simulation->kernel)
        walker_join_memory(simulation, walker, origin->process, origin->forked_from);
    walker_tie(simulation, walker, origin->process, origin->forked_from);
}

static void system_call(void *context, void *thread, const struct system_call *call)
{
    struct simulation *simulation = context;
    struct walker *walker = thread;
    if (!walker->ties.group)
        return;
    walker_finish_block(simulation, walker);
    if (simulation->has_enough)
        return;
    walker_begin_call(simulation, walker, call);
    if (walker->memory)
        walker_make_call(simulation, walker, call);
    walker_end_call(simulation, walker, call);
}

static size_t number_of_part(struct simulation *simulation, size_t whole, unsigned count)
{
    void *key = GSIZE_TO_POINTER(whole * TRACE_MAX_INSTRUCTIONS + count), *known;
    if (g_hash_table_lookup_extended(simulation->cuts, key, NULL, &known))
        return GPOINTER_TO_SIZE(known);
    const struct code_block *block = block_numbered(simulation, whole);
    uint8_t sizes[TRACE_MAX_INSTRUCTIONS];
    uint8_t bytes[TRACE_MAX_INSTRUCTIONS * TRACE_MAX_INSTRUCTION_BYTES], *end = bytes;
    for (unsigned i = 0; i < count; i++) {
        sizes[i] = block->instructions[i]->encoding.size;
        end = mempcpy(end, block->instructions[i]->encoding.bytes, sizes[i]);
    }
    size_t number = simulation->code.blocks->len;
    define_block(simulation, &(struct trace_block){.address = block->address,
                                                   .path = block->object->path,
                                                   .file_offset = block->file_offset,
                                                   .count = count,
                                                   .sizes = sizes,
                                                   .bytes = bytes});
    g_hash_table_insert(simulation->cuts, key, GSIZE_TO_POINTER(number));
    return number;
}

/* The block is still unfinished, so its first part can take its place. */
static bool cut_block(void *context, void *thread, uint64_t address)
{
    struct simulation *simulation = context;
    GArray *unfinished = ((struct walker *)thread)->unfinished;
    uint64_t *words = (uint64_t *)unfinished->data;
    size_t known = simulation->code.blocks->len;
    if (!unfinished->len || !trace_is_block(words[0]) || trace_payload(words[0]) >= known)
        return false;
    const struct code_block *block = block_numbered(simulation, trace_payload(words[0]));
    unsigned count = 0, kept = 0;
    for (uint64_t at = block->address; count < block->count && trace_payload(at) != address;)
        at += block->instructions[count++]->encoding.size;
    if (count == block->count)
        return false;
    if (count) {
        words[kept++] =
            trace_block_word(number_of_part(simulation, trace_payload(words[0]), count));
        while (kept < unfinished->len && trace_access_site(words[kept]) < trace_site(count, false))
            kept++;
    }
    g_array_set_size(unfinished, kept);
    return simulation->code.blocks->len > known;
}

static void end_thread(void *context, void *thread)
{
    struct simulation *simulation = context;
    struct walker *walker = thread;
    walker_finish_block(simulation, walker);
    for (unsigned i = 0; i < walker->ran->len; i++) {
        uint32_t number = g_array_index(walker->ran, uint32_t, i);
        walker_count(walker, block_numbered(simulation, number), walker->executions[number]);
    }
    walker_untie(simulation, walker);
    g_array_unref(walker->ran);
    g_array_unref(walker->owed);
    g_clear_pointer(&walker->files, g_hash_table_unref);
    walker_leave_memory(simulation, walker);
    g_free(walker->executions);
    /* A forked child often ends inside its parent's regions. */
    if (!walker->is_forked)
        region_sets_end_thread(&simulation->region_sets, &walker->where);
    open_regions_clear(&walker->where);
    if (simulation->engine)
        simulation->engine->methods->resume(walker->engine_thread);
    walker_leave_process(simulation, walker);
    if (simulation->calls.listen)
        walker_send_mark(simulation, walker, CALL_MARK_END);
    if (simulation->engine)
        simulation->engine->methods->end_thread(walker->engine_thread);
    if (walker->previous != SIZE_MAX)
        walker->simulated->last_block = block_numbered(simulation, walker->previous);
    call_stack_clear(&walker->stack);
    g_array_unref(walker->unfinished);
    g_free(walker);
}

uint64_t simulation_cycles_so_far(struct simulation *simulation, void *thread)
{
    struct walker *walker = thread;
    walker_finish_block(simulation, walker);
    simulation->engine->methods->resume(walker->engine_thread);
    simulation->engine->methods->sync(walker->engine_thread);
    return (walker->simulated->counters.ticks + TICKS_PER_CYCLE / 2) / TICKS_PER_CYCLE +
           walker->simulated->kernel_cycles;
}

struct trace_sink simulation_sink(struct simulation *simulation)
{
    return (struct trace_sink){.context = simulation,
                               .define_block = define_block,
                               .start_thread = start_thread,
                               .consume = consume,
                               .end_thread = end_thread,
                               .place_thread = place_thread,
                               .cut_block = cut_block,
                               .system_call = system_call};
}
