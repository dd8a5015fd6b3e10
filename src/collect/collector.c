#include "collect/collector.h"

#include "base/huge_pages.h"
#include "collect/call_log.h"
#include "collect/walker.h"
#include "wire/trace.h"

#include <string.h>

static GArray *new_visits(void)
{
    const unsigned room = 1 << 19; /* which costs nothing until it is used */
    GArray *visits = g_array_sized_new(false, false, sizeof(struct visited_block), room);
    prefer_huge_pages(visits->data, room * sizeof(struct visited_block));
    return visits;
}

struct collector *collector_new(struct decode_cache *decoder, struct engine *engine,
                                const struct selection *selection, const char *main_path,
                                const char *sysroot)
{
    struct collector *collector = g_new0(struct collector, 1);
    code_init(&collector->code, decoder, selection, main_path, sysroot);
    collector->engine = engine;
    for (unsigned side = 0; side < 2; side++)
        collector->visits[side] = new_visits();
    collector->threads = g_ptr_array_new_with_free_func(g_free);
    collector->entered = g_new0(bool, g_strv_length((char **)selection->functions) + 1);
    collector->words = g_new(uint64_t, LONGEST_EXECUTION + PIECE_WORDS);
    collector->watchers = g_array_new(false, false, sizeof(struct watcher));
    collector->cuts = g_hash_table_new(NULL, NULL);
    collector->processes = g_hash_table_new(NULL, NULL);
    turns_init(&collector->turns);
    zones_init(&collector->zones, collector->code.regions);
    collector->forms = g_ptr_array_new();
    collector->passages = g_array_new(false, false, sizeof(struct passage));
    collector->uops = g_array_new(false, false, sizeof(struct uop));
    return collector;
}

void collector_watch(struct collector *collector, struct watcher watcher)
{
    g_array_append_val(collector->watchers, watcher);
    if (collector->engine && collector->engine->keep_passages)
        collector->engine->keep_passages(collector->engine);
}

void collector_log_calls(struct collector *collector, struct call_log *log)
{
    collector->calls = log;
    collector->code.follows_calls = true;
}

void collector_drop_engine(struct collector *collector)
{
    if (collector->engine)
        collector->engine->free(collector->engine);
    collector->engine = NULL;
}

void collector_free(struct collector *collector)
{
    if (!collector)
        return;
    collector_drop_engine(collector);
    code_clear(&collector->code);
    g_hash_table_unref(collector->cuts);
    g_hash_table_unref(collector->processes);
    turns_clear(&collector->turns);
    zones_clear(&collector->zones);
    g_ptr_array_unref(collector->forms);
    g_clear_pointer(&collector->known_forms, g_hash_table_unref);
    g_array_unref(collector->passages);
    g_array_unref(collector->uops);
    for (unsigned side = 0; side < 2; side++)
        g_array_unref(collector->visits[side]);
    g_ptr_array_unref(collector->threads);
    g_array_unref(collector->watchers);
    g_free(collector->entered);
    g_free(collector->words);
    g_free(collector);
}

void collector_count(struct engine *engine, const struct code_block *block, unsigned index,
                     uint64_t executions, struct costs *costs)
{
    const struct decoded *decoded = block->instructions[index];
    const struct instruction *instruction = &decoded->instruction;
    uint64_t *metrics = costs->metrics;
    metrics[METRIC_INSTRUCTIONS] += executions;
    metrics[METRIC_UOPS] += executions * block->uops[index];
    metrics[METRIC_BRANCHES] += executions * (instruction->flow != FLOW_NEXT);
    metrics[METRIC_LOADS] += executions * instruction->loads;
    metrics[METRIC_STORES] += executions * instruction->stores;
    metrics[METRIC_SYSCALLS] += executions * instruction->is_syscall;
    if (engine && !engine->has_model(engine, decoded))
        metrics[METRIC_UNMODELLED_INSTRUCTIONS] += executions;
}

void collector_credit(struct collector *collector, const struct code_block *block, unsigned owner,
                      uint64_t executions)
{
    struct collected_thread *thread = collector->threads->pdata[owner];
    for (unsigned i = 0; owner && executions && i < block->count; i++)
        collector_count(collector->engine, block, i, executions, &thread->counts);
}

void collector_credit_thread(struct collector *collector, size_t number)
{
    struct code_block *block = block_numbered(collector, number);
    uint64_t executions = visits_of(collector, true)[number].executions - block->credited;
    block->credited += executions;
    collector_credit(collector, block, *turns_owner(&collector->turns, true, number), executions);
}

static void define_block(void *context, const struct trace_block *traced)
{
    struct collector *collector = context;
    struct code_block *block = code_define(&collector->code, traced);
    struct visited_block visit = {
        .block = block,
        .routine = block->switches || block->saves ? UINT32_MAX : block->routine,
        .count = (uint16_t)block->count,
        .is_followed = block->leaves,
        .leaves = block->leaves,
        .enters = block->enters != 0,
        .only_repeats = block->count == 1 && code_block_last(block)->repeat,
    };
    g_array_append_val(collector->visits[true], visit);
    if (!selection_is_all(collector->code.selection))
        g_array_append_val(collector->visits[false], visit);
    turns_add_block(&collector->turns);
}

static void *start_thread(void *context)
{
    struct collector *collector = context;
    const struct selection *selection = collector->code.selection;
    struct walker *walker = g_new0(struct walker, 1);
    walker->collected = g_new0(struct collected_thread, 1);
    walker->number = collector->threads->len;
    walker->is_plain = !collector->watchers->len && selection_is_all(selection);
    walker->previous = SIZE_MAX;
    walker->was_counted = true;
    whereabouts_init(&walker->where, &collector->zones, NULL);
    walker->unfinished = g_array_new(false, false, sizeof(uint64_t));
    if (collector->engine)
        walker->engine_thread =
            collector->engine->start_thread(collector->engine, &walker->collected->tally);
    if (collector->calls)
        walker->listener = call_log_listen(collector->calls, walker->number);
    if (collector->engine && collector->engine->listen)
        collector->engine->listen(walker->engine_thread, walker->listener);
    g_ptr_array_add(collector->threads, walker->collected);
    collector->running++;
    turns_add_thread(&collector->turns);
    return walker;
}

static void consume(void *context, void *thread, const uint64_t *words, size_t count)
{
    walker_consume(context, thread, words, count);
}

static void place_thread(void *context, void *thread, const struct trace_origin *origin)
{
    struct collector *collector = context;
    struct walker *walker = thread;
    walker->collected->process = origin->process;
    if (origin->forked_from) {
        walker_finish_block(collector, origin->forked_from);
        walker_inherit_calls(collector, walker, origin->forked_from);
    } else if (walker->number) {
        code_add_main(&collector->code, origin->executable);
    }
    walker_join_process(collector, walker, origin->process, origin->forked_from);
}

static size_t number_of_part(struct collector *collector, size_t whole, unsigned count)
{
    void *key = GSIZE_TO_POINTER(whole * TRACE_MAX_INSTRUCTIONS + count), *known;
    if (g_hash_table_lookup_extended(collector->cuts, key, NULL, &known))
        return GPOINTER_TO_SIZE(known);
    const struct code_block *block = block_numbered(collector, whole);
    uint8_t sizes[TRACE_MAX_INSTRUCTIONS];
    uint8_t bytes[TRACE_MAX_INSTRUCTIONS * TRACE_MAX_INSTRUCTION_BYTES], *end = bytes;
    for (unsigned i = 0; i < count; i++) {
        sizes[i] = block->instructions[i]->encoding.size;
        end = mempcpy(end, block->instructions[i]->encoding.bytes, sizes[i]);
    }
    size_t number = collector->code.blocks->len;
    define_block(collector, &(struct trace_block){.address = block->address,
                                                  .path = block->object->path,
                                                  .file_offset = block->file_offset,
                                                  .count = count,
                                                  .sizes = sizes,
                                                  .bytes = bytes});
    g_hash_table_insert(collector->cuts, key, GSIZE_TO_POINTER(number));
    return number;
}

/* The block is still unfinished, so its first part can take its place. */
static bool cut_block(void *context, void *thread, uint64_t address)
{
    struct collector *collector = context;
    GArray *unfinished = ((struct walker *)thread)->unfinished;
    uint64_t *words = (uint64_t *)unfinished->data;
    size_t known = collector->code.blocks->len;
    if (!unfinished->len || !trace_is_block(words[0]) || trace_payload(words[0]) >= known)
        return false;
    const struct code_block *block = block_numbered(collector, trace_payload(words[0]));
    unsigned count = 0, kept = 0;
    for (uint64_t at = block->address; count < block->count && trace_payload(at) != address;)
        at += block->instructions[count++]->encoding.size;
    if (count == block->count)
        return false;
    if (count) {
        words[kept++] = trace_block_word(number_of_part(collector, trace_payload(words[0]), count));
        while (kept < unfinished->len && trace_access_site(words[kept]) < trace_site(count, false))
            kept++;
    }
    g_array_set_size(unfinished, kept);
    return collector->code.blocks->len > known;
}

static void end_thread(void *context, void *thread)
{
    struct collector *collector = context;
    struct walker *walker = thread;
    walker_finish_block(collector, walker);
    if (!--collector->running && collector->threads->len > 1) {
        for (size_t number = 0; number < collector->code.blocks->len; number++)
            collector_credit_thread(collector, number);
        for (unsigned i = 0; i < collector->forms->len; i++)
            collector_credit_form(collector, collector->forms->pdata[i]);
    }
    /* A forked child often ends inside its parent's regions. */
    if (!walker->is_forked)
        zones_end_thread(&collector->zones, &walker->where);
    whereabouts_clear(&walker->where);
    turns_end_thread(&collector->turns, walker->number);
    if (collector->engine)
        collector->engine->resume(collector->engine, walker->engine_thread);
    walker_leave_process(collector, walker);
    if (collector->calls)
        walker_send_mark(collector, walker, CALL_MARK_END);
    if (collector->engine)
        collector->engine->end_thread(collector->engine, walker->engine_thread);
    if (walker->previous != SIZE_MAX)
        walker->collected->last_block = block_numbered(collector, walker->previous);
    call_stack_clear(&walker->stack);
    g_array_unref(walker->unfinished);
    g_free(walker);
}

uint64_t collector_cycles_so_far(struct collector *collector, void *thread)
{
    struct walker *walker = thread;
    walker_finish_block(collector, walker);
    uint64_t ticks = collector->engine->ticks_so_far(collector->engine, walker->engine_thread);
    return (ticks + TICKS_PER_CYCLE / 2) / TICKS_PER_CYCLE;
}

struct trace_sink collector_sink(struct collector *collector)
{
    return (struct trace_sink){.context = collector,
                               .define_block = define_block,
                               .start_thread = start_thread,
                               .consume = consume,
                               .end_thread = end_thread,
                               .place_thread = place_thread,
                               .cut_block = cut_block};
}
