#include "sim/sampling/sampling_engine.h"

#include "sim/engine/fast_engine.h"
#include "sim/sampling/sample_estimate.h"
#include "sim/sampling/sample_thread.h"

#include <math.h>
#include <string.h>

struct sampling_engine {
    struct engine engine;
    struct engine *fast;
    struct sample_run run;
    struct sample_thread *current;
    bool has_finished;
};

static struct sampling_engine *own(struct engine *engine)
{
    return (struct sampling_engine *)engine;
}

static bool has_model(struct engine *engine, const struct decoded *decoded)
{
    return own(engine)->fast->has_model(own(engine)->fast, decoded);
}

static void *prepare(struct engine *engine, uint64_t address,
                     const struct decoded *const *instructions, unsigned count, bool is_counted,
                     uint8_t *uops)
{
    struct sample_run *run = &own(engine)->run;
    struct sampled_block *block = arena_take(&run->memory, sizeof *block + count);
    block->count = (uint16_t)count;
    block->is_counted = is_counted;
    block->address = address;
    block->instructions = instructions;
    const struct sample_thread *thread = own(engine)->current;
    enum form form = is_counted && thread ? sample_thread_form(thread) : FORM_EXACT;
    block->is_string = sample_run_form(run, block, form)->notes->step != NULL;
    memcpy(uops, block->uops, count);
    g_ptr_array_add(run->estimate.blocks, block);
    return block;
}

static void *start_thread(struct engine *engine, struct thread_counters *counters)
{
    return sample_thread_new(&own(engine)->run, counters);
}

static void end_thread(struct engine *engine, void *thread)
{
    own(engine)->current = NULL;
    sample_thread_end(thread);
}

static void *resume(struct engine *engine, void *thread)
{
    sample_thread_resume(thread);
    return own(engine)->current = thread;
}

static void swap_history(void *prepared, struct block_history *history)
{
    const struct sampled_block *block = prepared;
    for (size_t form = 0; form < FORM_COUNT; form++)
        if (block->forms[form])
            fast_swap_history(block->forms[form], history->parts + form * HISTORY_PARTS);
}

static void finish(struct engine *engine)
{
    struct sample_run *run = &own(engine)->run;
    if (own(engine)->has_finished)
        return;
    own(engine)->has_finished = true;
    own(engine)->fast->finish(own(engine)->fast);
    uint64_t work = 0, window_work = 0;
    for (unsigned i = 0; i < run->totals->len; i++) {
        const struct sample_totals *totals = run->totals->pdata[i];
        if (totals->window_work)
            sample_estimate_thread(totals->counters, &totals->exact,
                                   (double)totals->work / (double)totals->window_work);
        work += totals->work;
        window_work += totals->window_work;
    }
    run->has_skipped = work > window_work;
    if (run->has_skipped)
        sample_estimate_finish(&run->estimate, (double)work / (double)window_work);
}

static void read_counters(struct engine *engine, const void *block,
                          uint64_t executions G_GNUC_UNUSED,
                          struct instruction_counters *by_instruction)
{
    sample_estimate_block(&own(engine)->run.estimate, block, by_instruction);
}

static void free_engine(struct engine *engine)
{
    struct sample_run *run = &own(engine)->run;
    own(engine)->fast->free(own(engine)->fast);
    g_ptr_array_unref(run->totals);
    g_ptr_array_unref(run->estimate.blocks);
    arena_free(&run->memory);
    arena_free(&run->weights);
    g_free(engine);
}

struct engine *sampling_engine_new(struct engine *fast)
{
    struct sampling_engine *engine = g_new0(struct sampling_engine, 1);
    engine->engine = (struct engine){
        .modelled = fast->modelled,
        .has_model = has_model,
        .prepare = prepare,
        .start_thread = start_thread,
        .end_thread = end_thread,
        .resume = resume,
        .execute = sample_thread_execute,
        .repeat = sample_thread_repeat,
        .pause = sample_thread_pause,
        .listen = sample_thread_listen,
        .mark = sample_thread_mark,
        .swap_history = swap_history,
        .finish = finish,
        .read_counters = read_counters,
        .free = free_engine,
    };
    engine->fast = fast;
    engine->run.fast = (struct fast_engine *)fast;
    engine->run.totals = g_ptr_array_new_with_free_func(g_free);
    engine->run.estimate = (struct sample_estimate){
        .engine = fast,
        .slot_ticks = slot_ticks_of(engine->run.fast->cpu),
        .blocks = g_ptr_array_new(),
    };
    return &engine->engine;
}

struct sampling sampling_engine_result(const struct engine *engine)
{
    const struct sample_run *run = &((const struct sampling_engine *)engine)->run;
    struct sampling sampling = {.is_cold = run->fast->options.skips_outside};
    if (run->has_skipped) {
        sampling.windows = run->windows;
        sampling.timed_instructions = run->estimate.timed_instructions;
        sampling.unseen_instructions = run->estimate.unseen_instructions;
        sampling.margin = (uint64_t)ceil(run->estimate.margin_ticks / TICKS_PER_CYCLE);
    }
    return sampling;
}
