#include "sim/engine/fast_engine.h"

#include "sim/engine/weave_feed.h"

static struct fast_engine *fast(struct engine *engine)
{
    return (struct fast_engine *)engine;
}

static const struct block *prepare(struct fast_engine *engine, struct code_block *block)
{
    /* A harness's block is only the target of a branch. */
    static const struct instruction nothing = {.size = 1};
    static const struct planned_instruction planned = {.instruction = &nothing};
    static const struct uop uop = {.ports = PORT_FREE,
                                   .writes = {REGISTER_DISCARD, REGISTER_DISCARD}};
    struct plan plan = {.address = block->address,
                        .instructions = &planned,
                        .instruction_count = 1,
                        .uops = &uop,
                        .uop_count = 1};
    if (block->count)
        plan = *planner_plan(engine->planner, block->address, block->instructions, block->count);
    for (unsigned i = 0; i < block->count; i++)
        block->timed[i] = (struct timed_instruction){plan.instructions[i].slots,
                                                     !block->instructions[i]->timing->is_modelled};
    plan.is_in_executable = block->object && block->object->is_main;
    plan.ignores_branch = engine->options.ignores_branches;
    plan.harness_bytes = block->harness_bytes - (block->harness_bytes && !block->count);
    return block_new(&engine->memory, engine->cpu, &plan);
}

static void *new_counters(struct engine *engine, struct code_block *block, bool is_counted)
{
    if (!block->prepared)
        block->prepared = prepare(fast(engine), block);
    struct block_counters *counters =
        block_counters_new(&fast(engine)->memory, block->prepared, is_counted);
    counters->rare->owner = block;
    return counters;
}

static void *start_thread(struct engine *base, struct thread_outputs outputs)
{
    struct fast_engine *engine = fast(base);
    if (!outputs.lockstep && !engine->handoff)
        engine->handoff = handoff_new();
    struct fast_thread *thread = g_new(struct fast_thread, 1);
    *thread = (struct fast_thread){
        .engine = engine,
        .core = core_new(engine->cpu, engine->scheduled, engine->vector_queue),
        .writer = outputs.lockstep ? &outputs.lockstep->writer : handoff_writer(engine->handoff),
        .handoff = outputs.lockstep ? NULL : engine->handoff,
        .outputs = outputs};
    const struct cpu_parameters *own = engine->options.parameters;
    thread->lookup = lookup_new(own ? own : engine->cpu, thread->writer);
    core_listen(thread->core, outputs.listener);
    return thread;
}

static void resume(void *handle)
{
    struct fast_thread *thread = handle;
    if (!thread->handoff)
        lockstep_select(thread->outputs.lockstep, thread->core,
                        thread->feed ? weave_feed_writer(thread->feed) : NULL);
    else if (!thread->feed)
        handoff_select(thread->handoff, handoff_to_core(thread->core));
    if (thread->feed)
        weave_feed_resume(thread);
}

static void execute(void *thread, void *counters, const uint64_t *words)
{
    lookup_execute(((struct fast_thread *)thread)->lookup, counters, words);
}

static void repeat(void *thread, const uint64_t *words)
{
    lookup_repeat(((struct fast_thread *)thread)->lookup, words);
}

static void put_mark(void *thread, struct mark mark)
{
    struct event_writer *writer = ((struct fast_thread *)thread)->writer;
    /* The next fetch event must get into the same batch. */
    if (unlikely(writer->next + 2 > writer->limit))
        writer->flush(writer);
    union event *words = writer->next;
    writer->next += 2;
    words[0].mark = mark.meaning << 1 | EVENT_IS_MARK;
    words[1].mark = mark.instructions;
}

static void pause_thread(void *handle, const uint64_t *end G_GNUC_UNUSED)
{
    struct fast_thread *thread = handle;
    if (!thread->handoff)
        lockstep_catch_up(thread->outputs.lockstep);
}

static struct kernel_misses visit_kernel(void *thread, const struct kernel_visit *visit)
{
    return lookup_visit_kernel(((struct fast_thread *)thread)->lookup, visit);
}

static struct weave_feed *join(void *handle, struct weave_feed *feed)
{
    struct fast_thread *thread = handle;
    pause_thread(thread, NULL);
    if (!feed)
        feed = weave_feed_new(thread);
    weave_feed_join(feed, thread);
    resume(thread);
    return feed;
}

static void tell(void *handle, enum thread_news news, uint64_t value)
{
    struct fast_thread *thread = handle;
    pause_thread(thread, NULL);
    weave_feed_tell(thread, news, value);
}

static void read_events(const struct fast_thread *thread)
{
    struct thread_counters *counters = thread->outputs.counters;
    memcpy(counters->events, lookup_events(thread->lookup), sizeof counters->events);
}

static void sync_thread(void *handle)
{
    struct fast_thread *thread = handle;
    pause_thread(thread, NULL);
    read_events(thread);
    if (thread->feed) {
        weave_feed_sync(thread);
        return;
    }
    if (thread->handoff)
        handoff_wait(thread->handoff, thread->core);
    core_read_counters(thread->core, thread->outputs.counters);
}

static void end_thread(void *handle)
{
    struct fast_thread *thread = handle;
    if (thread->feed) {
        pause_thread(thread, NULL);
        read_events(thread);
        weave_feed_end_thread(thread);
    } else if (thread->handoff) {
        read_events(thread);
        handoff_retire(thread->handoff, thread->core, thread->outputs.counters);
    } else {
        sync_thread(thread);
        core_free(thread->core);
    }
    lookup_free(thread->lookup);
    g_free(thread);
}

static void finish(struct engine *engine)
{
    g_clear_pointer(&fast(engine)->handoff, handoff_free);
}

static void read_counters(struct engine *engine, const void *counters, uint64_t executions,
                          struct instruction_counters *by_instruction)
{
    block_read_counters(counters, fast(engine)->cpu, executions, by_instruction);
}

static void free_engine(struct engine *engine)
{
    finish(engine);
    planner_free(fast(engine)->planner);
    block_memory_free(&fast(engine)->memory);
    g_free(engine);
}

struct engine *fast_engine_new(const struct timing_tables *tables, struct fast_options options)
{
    static const struct engine_methods methods = {
        .new_counters = new_counters,
        .start_thread = start_thread,
        .resume = resume,
        .execute = execute,
        .repeat = repeat,
        .mark = put_mark,
        .pause = pause_thread,
        .visit_kernel = visit_kernel,
        .join = join,
        .release = weave_feed_release,
        .tell = tell,
        .sync = sync_thread,
        .end_thread = end_thread,
        .finish = finish,
        .read_counters = read_counters,
        .free = free_engine,
    };
    struct fast_engine *engine = g_new(struct fast_engine, 1);
    *engine = (struct fast_engine){.engine = {&methods, ALL_METRICS & ~KERNEL_METRICS},
                                   .cpu = &tables->cpu->parameters,
                                   .options = options,
                                   .scheduled = tables->scheduled,
                                   .vector_queue = tables->vector_queue,
                                   .planner = planner_new(tables)};
    return &engine->engine;
}
