#include "sim/engine/fast_engine.h"

#include <glib.h>

static struct fast_engine *fast(struct engine *engine)
{
    return (struct fast_engine *)engine;
}

static bool has_model(struct engine *engine G_GNUC_UNUSED, const struct decoded *decoded)
{
    return decoded->timing->is_modelled;
}

static void *prepare(struct engine *engine, uint64_t address,
                     const struct decoded *const *instructions, unsigned count, bool is_counted,
                     uint8_t *uops)
{
    const struct plan *plan = planner_plan(fast(engine)->planner, address, instructions, count);
    for (unsigned i = 0; i < count; i++)
        uops[i] = plan->instructions[i].slots;
    return block_new(&fast(engine)->memory, fast(engine)->cpu, plan, is_counted);
}

static void *start_thread(struct engine *engine, struct thread_counters *counters)
{
    struct fast_thread *thread = g_new(struct fast_thread, 1);
    struct lockstep *lockstep = fast(engine)->lockstep;
    thread->writer = lockstep ? &lockstep->writer : handoff_writer(fast(engine)->handoff);
    thread->lookup = lookup_new(fast(engine)->cpu, thread->writer, fast(engine)->threads++);
    thread->core = core_new(fast(engine)->cpu, fast(engine)->scheduled);
    thread->lockstep = lockstep;
    thread->counters = counters;
    return thread;
}

static void end_thread(struct engine *engine, void *handle)
{
    struct fast_thread *thread = handle;
    if (thread->lockstep)
        lockstep_catch_up(thread->lockstep);
    thread->counters->misses = lookup_misses(thread->lookup);
    lookup_free(thread->lookup);
    handoff_retire(fast(engine)->handoff, thread->core, thread->counters);
    g_free(thread);
}

static void *resume(struct engine *engine, void *handle)
{
    struct fast_thread *thread = handle;
    handoff_select(fast(engine)->handoff, handoff_to_core(thread->core));
    return thread->lookup;
}

static const uint64_t *execute(void *lookup, void *block, const uint64_t *words)
{
    return lookup_execute(lookup, block, words);
}

static const uint64_t *repeat(void *lookup, const uint64_t *words)
{
    return lookup_repeat(lookup, words);
}

static void set_listener(void *handle, struct mark_listener listener)
{
    core_listen(((struct fast_thread *)handle)->core, listener);
}

static void put_mark(void *handle, struct mark mark)
{
    struct event_writer *writer = ((struct fast_thread *)handle)->writer;
    /* The next arrival must get into the same batch. */
    if (unlikely(writer->next + 2 > writer->limit))
        writer->flush(writer);
    union event *words = writer->next;
    writer->next += 2;
    words[0].mark = mark.meaning << 1 | EVENT_IS_MARK;
    words[1].mark = mark.instructions;
}

static void swap_part(struct block *block, struct history_part *part)
{
    uint64_t *words = part->words;
    const uint64_t former[] = {block->fetch_epoch, block->target_epoch, block->last_target};
    block->fetch_epoch = words[0];
    block->target_epoch = words[1];
    block->last_target = (uint32_t)words[2];
    memcpy(words, former, sizeof former);
    lookup_block_swap_pairings(block, &part->pairings);
}

void fast_swap_history(struct block *block, struct history_part *parts)
{
    swap_part(block, parts);
    if (block->notes->step)
        swap_part(block->notes->step, parts + 1);
}

static void swap_history(void *block, struct block_history *history)
{
    fast_swap_history(block, history->parts);
}

static void *resume_in_lockstep(struct engine *engine, void *handle)
{
    fast(engine)->lockstep->core = ((struct fast_thread *)handle)->core;
    return handle;
}

static const uint64_t *execute_in_lockstep(void *handle, void *block, const uint64_t *words)
{
    struct fast_thread *thread = handle;
    thread->lockstep->timestamp_count = 0;
    words = lookup_execute(thread->lookup, block, words);
    lockstep_catch_up(thread->lockstep);
    return words;
}

static const uint64_t *repeat_in_lockstep(void *handle, const uint64_t *words)
{
    struct fast_thread *thread = handle;
    thread->lockstep->timestamp_count = 0;
    words = lookup_repeat(thread->lookup, words);
    lockstep_catch_up(thread->lockstep);
    return words;
}

static void keep_timestamps(struct engine *engine)
{
    if (!fast(engine)->lockstep)
        fast(engine)->lockstep = lockstep_new();
    engine->resume = resume_in_lockstep;
    engine->execute = execute_in_lockstep;
    engine->repeat = repeat_in_lockstep;
}

static const struct timestamps *timestamps(struct engine *engine, size_t *count)
{
    *count = fast(engine)->lockstep->timestamp_count;
    return fast(engine)->lockstep->timestamps;
}

static uint64_t ticks_so_far(struct engine *engine, void *handle)
{
    struct thread_counters counters;
    struct core *core = ((struct fast_thread *)handle)->core;
    handoff_wait(fast(engine)->handoff, core);
    core_read_counters(core, &counters);
    return counters.ticks;
}

static void finish(struct engine *engine)
{
    g_clear_pointer(&fast(engine)->handoff, handoff_free);
}

static void read_counters(struct engine *engine, const void *block, uint64_t executions,
                          struct instruction_counters *by_instruction)
{
    block_read_counters(block, fast(engine)->cpu, executions, by_instruction);
}

static void free_engine(struct engine *engine)
{
    finish(engine);
    g_clear_pointer(&fast(engine)->lockstep, lockstep_free);
    planner_free(fast(engine)->planner);
    block_memory_free(&fast(engine)->memory);
    g_free(engine);
}

struct engine *fast_engine_new(const struct timing_tables *tables, struct fast_options options)
{
    struct fast_engine *engine = g_new0(struct fast_engine, 1);
    engine->engine = (struct engine){
        .modelled = (1U << METRIC_COUNT) - 1,
        .has_model = has_model,
        .prepare = prepare,
        .start_thread = start_thread,
        .end_thread = end_thread,
        .resume = resume,
        .execute = execute,
        .repeat = repeat,
        .keep_timestamps = keep_timestamps,
        .timestamps = timestamps,
        .listen = set_listener,
        .mark = put_mark,
        .swap_history = swap_history,
        .ticks_so_far = ticks_so_far,
        .finish = finish,
        .read_counters = read_counters,
        .free = free_engine,
    };
    engine->cpu = &tables->cpu->parameters;
    engine->options = options;
    engine->scheduled = tables->scheduled;
    engine->planner = planner_new(tables);
    engine->handoff = handoff_new();
    return &engine->engine;
}
