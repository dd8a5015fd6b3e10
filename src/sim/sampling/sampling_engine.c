#include "sim/sampling/sampling_engine.h"

#include "sim/engine/fast_engine.h"
#include "sim/engine/weave_feed.h"
#include "sim/sampling/sample_estimate.h"
#include "sim/sampling/sample_thread.h"

#include <math.h>
#include <string.h>

struct sampling_engine {
    struct engine engine;
    struct engine *fast;
    struct sample_run run;
    bool has_finished;
};

static struct sampling_engine *own(struct engine *engine)
{
    return (struct sampling_engine *)engine;
}

static void *new_counters(struct engine *engine, struct code_block *code, bool is_counted)
{
    struct sample_run *run = &own(engine)->run;
    struct sampled_block *block = arena_take(&run->memory, sizeof *block);
    *block = (struct sampled_block){.count = (uint16_t)code->count,
                                    .is_counted = is_counted,
                                    .address = code->address,
                                    .code = code};
    struct engine *fast = own(engine)->fast;
    block->counters[PHASE_EXACT] = fast->methods->new_counters(fast, code, is_counted);
    block->is_string = block->counters[PHASE_EXACT]->block->step != NULL;
    g_ptr_array_add(run->estimate.blocks, block);
    return block;
}

static void *start_thread(struct engine *engine, struct thread_outputs outputs)
{
    return sample_thread_new(&own(engine)->run, outputs);
}

static void finish(struct engine *engine)
{
    struct sample_run *run = &own(engine)->run;
    if (own(engine)->has_finished)
        return;
    own(engine)->has_finished = true;
    own(engine)->fast->methods->finish(own(engine)->fast);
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
    own(engine)->fast->methods->free(own(engine)->fast);
    g_ptr_array_unref(run->totals);
    g_ptr_array_unref(run->estimate.blocks);
    arena_free(&run->memory);
    arena_free(&run->weights);
    g_free(engine);
}

struct engine *sampling_engine_new(struct engine *fast)
{
    struct sampling_engine *engine = g_new0(struct sampling_engine, 1);
    static const struct engine_methods methods = {
        .new_counters = new_counters,
        .start_thread = start_thread,
        .resume = sample_thread_resume,
        .execute = sample_thread_execute,
        .repeat = sample_thread_repeat,
        .mark = sample_thread_mark,
        .pause = sample_thread_pause,
        .visit_kernel = sample_thread_visit_kernel,
        .join = sample_thread_join,
        .release = weave_feed_release,
        .tell = sample_thread_tell,
        .sync = sample_thread_sync,
        .end_thread = sample_thread_end,
        .finish = finish,
        .read_counters = read_counters,
        .free = free_engine,
    };
    engine->engine = (struct engine){&methods, fast->modelled};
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
