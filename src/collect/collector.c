#include "collect/collector.h"

#include "base/hot.h"
#include "collect/call_log.h"
#include "wire/trace.h"

#include <string.h>

enum {
    /* Small enough to stay in the host's L1 cache while it is walked. */
    PIECE_WORDS = 1024,
    /* A block's execution with more accesses than this loses the rest. */
    LONGEST_EXECUTION = 1 << 18,
};

struct walker {
    struct collected_thread *collected;
    void *engine_thread;
    unsigned number;
    bool is_plain; /* it needs no selection, no watcher, and no counts of its own */
    size_t previous;
    bool was_counted;        /* that block */
    struct call_stack stack; /* its floor is the selected call's depth; 0 outside the selection */
    uint32_t staying;        /* the routine whose blocks would not change the stack, if any */
    uint32_t shown;          /* how many of its frames are counted, and so in the log */
    uint64_t instructions;   /* counted so far */
    struct mark_listener listener;
    GArray *unfinished; /* the last block word so far, and its accesses */
};

struct collector *collector_new(struct decode_cache *decoder, struct engine *engine,
                                const struct selection *selection, const char *main_path,
                                const char *sysroot)
{
    struct collector *collector = g_new0(struct collector, 1);
    code_init(&collector->code, decoder, selection, main_path, sysroot);
    collector->engine = engine;
    for (unsigned side = 0; side < 2; side++)
        collector->visits[side] = g_array_new(false, false, sizeof(struct visited_block));
    collector->threads = g_ptr_array_new_with_free_func(g_free);
    collector->entered = g_new0(bool, g_strv_length((char **)selection->functions) + 1);
    collector->words = g_new(uint64_t, LONGEST_EXECUTION + PIECE_WORDS);
    collector->watchers = g_array_new(false, false, sizeof(struct watcher));
    collector->cuts = g_hash_table_new(NULL, NULL);
    turns_init(&collector->turns);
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
    turns_clear(&collector->turns);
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

static void define_block(void *context, const struct trace_block *traced)
{
    struct collector *collector = context;
    const struct code_block *block = code_define(&collector->code, traced);
    struct visited_block visit = {.only_repeats =
                                      block->count == 1 && code_block_last(block)->repeat,
                                  .routine = block->routine,
                                  .count = (uint16_t)block->count,
                                  .leaves = block->leaves};
    for (unsigned side = 0; side < 2; side++)
        g_array_append_val(collector->visits[side], visit);
    turns_add_block(&collector->turns);
}

static void *start_thread(void *context)
{
    struct collector *collector = context;
    const struct selection *selection = collector->code.selection;
    struct walker *walker = g_new0(struct walker, 1);
    walker->collected = g_new0(struct collected_thread, 1);
    walker->number = collector->threads->len;
    walker->is_plain = !walker->number && !collector->watchers->len && !selection->functions[0] &&
                       !selection->only_main;
    walker->previous = SIZE_MAX;
    walker->was_counted = true;
    walker->unfinished = g_array_new(false, false, sizeof(uint64_t));
    if (collector->engine)
        walker->engine_thread =
            collector->engine->start_thread(collector->engine, &walker->collected->tally);
    if (collector->calls)
        walker->listener = call_log_listen(collector->calls, walker->number);
    if (collector->engine && collector->engine->listen)
        collector->engine->listen(walker->engine_thread, walker->listener);
    g_ptr_array_add(collector->threads, walker->collected);
    turns_add_thread(&collector->turns);
    return walker;
}

static struct code_block *block_numbered(const struct collector *collector, size_t number)
{
    return collector->code.blocks->pdata[number];
}

static bool is_another_round(const struct collector *collector, size_t previous, size_t number)
{
    return previous != SIZE_MAX && code_block_repeats(block_numbered(collector, previous),
                                                      block_numbered(collector, number));
}

static bool is_selected(const struct collector *collector, const struct walker *walker,
                        const struct code_block *block)
{
    const struct selection *selection = collector->code.selection;
    return (!selection->only_main || block->object->is_main) &&
           (!selection->functions[0] || walker->stack.floor);
}

static void send_mark(const struct collector *collector, struct walker *walker, uint64_t meaning)
{
    struct mark mark = {meaning, walker->instructions};
    if (collector->engine && collector->engine->mark)
        collector->engine->mark(walker->engine_thread, mark);
    else
        walker->listener.hear(walker->listener.context, mark, 0);
}

static void log_step(const struct collector *collector, struct walker *walker,
                     const struct code_block *block)
{
    struct call_stack *stack = &walker->stack;
    uint32_t kept = stack->kept ? stack->frames[stack->kept - 1].shown : 0;
    bool is_new = stack->depth > stack->kept && is_selected(collector, walker, block);
    if (is_new || kept != walker->shown)
        send_mark(collector, walker,
                  call_mark(kept, is_new ? block->routine : 0) |
                      (block->enters ? CALL_MARK_MEASURED : 0));
    walker->shown = stack->frames[stack->depth - 1].shown = kept + is_new;
}

OUT_OF_LINE static void follow_calls(struct collector *collector, struct walker *walker,
                                     size_t previous, size_t number)
{
    struct call_stack *stack = &walker->stack;
    const struct code_block *block = block_numbered(collector, number);
    call_stack_step(stack, previous == SIZE_MAX ? NULL : block_numbered(collector, previous),
                    block);
    if (stack->kept < stack->floor)
        stack->floor = 0;
    if (unlikely(block->enters)) {
        collector->entered[block->enters - 1] = true;
        if (!stack->floor) {
            stack->floor = stack->depth;
            stack->kept = MIN(stack->kept, stack->depth - 1);
        }
    }
    if (collector->calls)
        log_step(collector, walker, block);
}

OUT_OF_LINE static void prepare(struct collector *collector, size_t number, bool is_counted,
                                struct visited_block *visit)
{
    struct code_block *block = block_numbered(collector, number);
    visit->prepared =
        collector->engine->prepare(collector->engine, block->address, block->instructions,
                                   block->count, is_counted, block->uops);
}

static void count_for_thread(struct engine *engine, struct collected_thread *thread,
                             struct code_block *block)
{
    if (unlikely(!block->counts[METRIC_INSTRUCTIONS])) {
        struct costs once = {0};
        for (unsigned i = 0; i < block->count; i++)
            collector_count(engine, block, i, 1, &once);
        for (unsigned metric = 0; metric < METRIC_COUNT; metric++)
            block->counts[metric] = (uint32_t)once.metrics[metric];
    }
    for (unsigned metric = 0; metric < METRIC_COUNT; metric++)
        thread->counts.metrics[metric] += block->counts[metric];
}

static void show(struct collector *collector, const struct walker *walker, size_t number,
                 bool is_counted)
{
    struct sighting sighting = {.thread = walker->number,
                                .number = number,
                                .block = block_numbered(collector, number),
                                .is_counted = is_counted};
    struct engine *engine = collector->engine;
    if (engine && engine->passages)
        sighting.passages = engine->passages(engine, &sighting.passage_count);
    for (unsigned i = 0; i < collector->watchers->len; i++) {
        const struct watcher *watcher = &g_array_index(collector->watchers, struct watcher, i);
        watcher->see(watcher->context, &sighting);
    }
}

static const uint64_t *skip_accesses(const uint64_t *words)
{
    while (!trace_is_block(*words))
        words++;
    return words;
}

/* `words` and `end` are both at block words. */
ALWAYS_INLINE void walk_as(struct collector *collector, struct walker *walker,
                           const uint64_t *words, const uint64_t *end, bool is_plain, bool is_timed,
                           bool is_alone)
{
    struct engine *engine = collector->engine;
    void *context = is_timed ? engine->resume(engine, walker->engine_thread) : NULL;
    struct visited_block *inside = (struct visited_block *)collector->visits[true]->data;
    struct visited_block *outside = (struct visited_block *)collector->visits[false]->data;
    size_t known = collector->visits[true]->len, previous = walker->previous;
    while (words < end) {
        size_t number = trace_payload(*words++);
        if (unlikely(number >= known)) {
            collector->damaged = true;
            words = skip_accesses(words);
            continue;
        }
        if (unlikely(inside[number].only_repeats) &&
            is_another_round(collector, previous, number)) {
            words = is_timed ? engine->repeat(context, words) : skip_accesses(words);
            continue;
        }
        struct code_block *block = is_plain ? NULL : block_numbered(collector, number);
        /* Where calls are not followed, every routine is 0. */
        if (inside[number].routine != walker->staying ||
            (!is_plain && block->enters && !walker->stack.floor))
            follow_calls(collector, walker, previous, number);
        walker->staying = inside[number].leaves ? 0 : inside[number].routine;
        bool is_counted = is_plain || is_selected(collector, walker, block);
        walker->instructions += is_counted ? inside[number].count : 0;
        struct visited_block *visit = is_counted ? &inside[number] : &outside[number];
        visit->executions++;
        previous = number;
        if (is_timed && unlikely(!visit->prepared))
            prepare(collector, number, is_counted, visit);
        if (!is_alone && is_timed) {
            turns_take(&collector->turns, engine, visit->prepared, is_counted, number,
                       walker->number);
            walker->was_counted = is_counted;
        }
        words = is_timed ? engine->execute(context, visit->prepared, words) : skip_accesses(words);
        if (!is_plain && is_counted && walker->number)
            count_for_thread(engine, walker->collected, block);
        if (!is_plain && collector->watchers->len)
            show(collector, walker, number, is_counted);
    }
    walker->previous = previous;
}

/* The engine finishes with a block only when it learns the next. */
static void retake_previous(struct collector *collector, struct walker *walker)
{
    if (!collector->engine || walker->previous == SIZE_MAX)
        return;
    void *prepared = g_array_index(collector->visits[walker->was_counted], struct visited_block,
                                   walker->previous)
                         .prepared;
    turns_take(&collector->turns, collector->engine, prepared, walker->was_counted,
               walker->previous, walker->number);
}

static void walk_all(struct collector *collector, struct walker *walker, const uint64_t *first,
                     const uint64_t *end)
{
    bool is_alone = collector->threads->len == 1;
    if (!is_alone)
        retake_previous(collector, walker);
    if (walker->is_plain && collector->engine && is_alone)
        walk_as(collector, walker, first, end, true, true, true);
    else if (walker->is_plain && collector->engine)
        walk_as(collector, walker, first, end, true, true, false);
    else if (walker->is_plain)
        walk_as(collector, walker, first, end, true, false, true);
    else
        walk_as(collector, walker, first, end, false, collector->engine, false);
}

/* Near the limit it goes block by block, so that where it stops does not depend on timing. */
static void walk(struct collector *collector, struct walker *walker, const uint64_t *words,
                 const uint64_t *end)
{
    uint64_t most = collector->most_instructions ? collector->most_instructions : UINT64_MAX;
    for (words = skip_accesses(words); words < end && collector->instructions < most;) {
        bool is_far =
            (most - collector->instructions) / TRACE_MAX_INSTRUCTIONS > (uint64_t)(end - words);
        const uint64_t *stop = is_far ? end : skip_accesses(words + 1);
        uint64_t before = walker->instructions;
        walk_all(collector, walker, words, stop);
        collector->instructions += walker->instructions - before;
        words = stop;
    }
    collector->has_enough |= collector->instructions >= most;
}

static void consume(void *context, void *thread, const uint64_t *words, size_t count)
{
    struct collector *collector = context;
    struct walker *walker = thread;
    uint64_t *copy = collector->words;
    size_t held = walker->unfinished->len;
    if (held)
        memcpy(copy, walker->unfinished->data, held * sizeof *copy);
    while (count) {
        size_t piece = MIN(count, PIECE_WORDS), last = held + piece - 1;
        memcpy(copy + held, words, piece * sizeof *copy);
        while (last > held && !trace_is_block(copy[last]))
            last--;
        held += piece;
        if (trace_is_block(copy[last])) {
            walk(collector, walker, copy, copy + last);
            held -= last;
            memmove(copy, copy + last, held * sizeof *copy);
        }
        held = MIN(held, LONGEST_EXECUTION);
        words += piece;
        count -= piece;
    }
    g_array_set_size(walker->unfinished, 0);
    g_array_append_vals(walker->unfinished, copy, (unsigned)held);
}

static void walk_unfinished(struct collector *collector, struct walker *walker)
{
    const uint64_t closing = trace_block_word(0);
    consume(collector, walker, &closing, 1);
    g_array_set_size(walker->unfinished, 0);
}

/* A forked child is inside the calls of its parent, and so inside the selection if that was. */
static void inherit_calls(struct collector *collector, struct walker *child, struct walker *parent)
{
    walk_unfinished(collector, parent);
    child->previous = parent->previous;
    child->was_counted = parent->was_counted;
    child->staying = parent->staying;
    child->stack = call_stack_copy(&parent->stack);
    if (!collector->calls)
        return;
    if (collector->engine)
        collector->engine->resume(collector->engine, child->engine_thread);
    for (size_t i = 0; i < child->stack.depth; i++) {
        if (child->stack.frames[i].shown == child->shown)
            continue;
        send_mark(collector, child, call_mark(child->shown++, child->stack.frames[i].routine));
        if (collector->engine && collector->engine->flush)
            collector->engine->flush(child->engine_thread);
    }
}

static void place_thread(void *context, void *thread, const struct trace_origin *origin)
{
    struct collector *collector = context;
    struct walker *walker = thread;
    walker->collected->process = origin->process;
    if (origin->forked_from)
        inherit_calls(collector, walker, origin->forked_from);
    else if (walker->number)
        code_add_main(&collector->code, origin->executable);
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
    walk_unfinished(collector, walker);
    turns_end_thread(&collector->turns, walker->number);
    if (collector->engine)
        collector->engine->resume(collector->engine, walker->engine_thread);
    if (collector->calls)
        send_mark(collector, walker, CALL_MARK_END);
    if (collector->engine)
        collector->engine->end_thread(collector->engine, walker->engine_thread);
    if (walker->previous != SIZE_MAX)
        walker->collected->last_block = block_numbered(collector, walker->previous);
    call_stack_clear(&walker->stack);
    g_array_unref(walker->unfinished);
    g_free(walker);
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
