#include "collect/sample_thread.h"

#include "collect/sample_clock.h"
#include "wire/trace.h"

/* In instructions. */
static const int64_t stage_lengths[] = {
    [STAGE_EXACT] = 30000000,
    [STAGE_WINDOW] = 100000,
    [STAGE_SKIP] = 2400000, /* on average */
    [STAGE_WARM] = 500000,
};

enum {
    /* A visit to the selection that follows untimed code starts from another place's pipeline. That
     * is an error of some tens of cycles, so short visits keep the timing going for longer. */
    LONG_VISIT = 50000,
    SHORT_TAIL = 2000,
    LONG_TAIL = 1000000,
    FILTER_LINES = 4096,
    HELD_ACCESSES = 256,
};

enum action {
    ACTION_TIME,
    ACTION_WARM,
    ACTION_FILTER, /* only accesses to lines that were not used lately reach the caches */
    ACTION_IGNORE,
};

struct sample_thread {
    int64_t left[2]; /* until the next decision: outside the selection, and inside */
    uint64_t instructions;
    enum action action;
    enum form form;
    bool is_inside;
    bool ends_in_mark; /* its events do */
    unsigned line_bits, held_count;
    struct sampled_block *latest;
    struct lookup *lookup;
    enum stage stage;
    int64_t stage_length;
    uint64_t visit_start, windows;
    uint64_t string_accesses; /* too few so far to count as an instruction */
    struct sample_run *run;
    struct fast_thread *fast;
    struct sample_totals *totals;
    struct sample_clock *clock; /* NULL unless it samples */
    struct block *parked;
    uint64_t held[HELD_ACCESSES + 1];
    uint32_t filter[FILTER_LINES];
};

static const uint64_t no_accesses[2] = {~TRACE_PAYLOAD_MASK, ~TRACE_PAYLOAD_MASK};

struct block *sample_run_form(struct sample_run *run, struct sampled_block *block, enum form form)
{
    struct engine *fast = &run->fast->engine;
    if (unlikely(!block->forms[form]))
        block->forms[form] = fast->prepare(fast, block->address, block->instructions, block->count,
                                           block->is_counted, block->uops);
    return block->forms[form];
}

struct sample_thread *sample_thread_new(struct sample_run *run, struct thread_tally *tally)
{
    struct sample_thread *thread = g_new0(struct sample_thread, 1);
    thread->run = run;
    thread->fast = run->fast->engine.start_thread(&run->fast->engine, tally);
    thread->lookup = thread->fast->lookup;
    thread->line_bits = line_bits_of(run->fast->cpu);
    thread->parked = g_new(struct block, 1);
    thread->is_inside = true;
    thread->left[true] = INT64_MAX;
    if (run->fast->options.samples) {
        thread->totals = g_new0(struct sample_totals, 1);
        thread->totals->tally = tally;
        g_ptr_array_add(run->totals, thread->totals);
        thread->clock =
            sample_clock_new(thread->fast->core, &thread->totals->exact, run->estimate.group_ticks);
        thread->left[true] = stage_lengths[STAGE_EXACT];
    }
    return thread;
}

void sample_thread_resume(struct sample_thread *thread)
{
    handoff_select(thread->run->fast->handoff, stage_is_timed(thread->stage)
                                                   ? handoff_to_core(thread->fast->core)
                                                   : sample_clock_recipient(thread->clock));
}

enum form sample_thread_form(const struct sample_thread *thread)
{
    return thread->stage == STAGE_EXACT ? FORM_EXACT : FORM_SAMPLED;
}

static void end_stage(struct sample_thread *thread, bool is_last)
{
    struct sample_totals *totals = thread->totals;
    uint64_t work = (uint64_t)(thread->stage_length - thread->left[true]);
    if (thread->stage == STAGE_EXACT)
        totals->exact.misses = lookup_misses(thread->lookup);
    else
        totals->work += work;
    sample_clock_end_stage(thread->clock, thread->run->fast->handoff,
                           (struct stage_end){thread->instructions, (uint8_t)thread->stage,
                                              thread->windows % SAMPLE_GROUPS, is_last});
    if (thread->stage == STAGE_WINDOW) {
        totals->window_work += work;
        thread->windows++;
        thread->run->windows++;
    }
}

void sample_thread_end(struct sample_thread *thread)
{
    struct engine *fast = &thread->run->fast->engine;
    if (thread->clock)
        end_stage(thread, true);
    fast->end_thread(fast, thread->fast);
    g_free(thread->parked);
    g_free(thread);
}

static void next_stage(struct sample_thread *thread)
{
    end_stage(thread, false);
    thread->stage = thread->stage == STAGE_WARM ? STAGE_WINDOW : thread->stage + 1;
    int64_t length = stage_lengths[thread->stage];
    /* Even gaps could fall into step with one of the program's loops. */
    if (thread->stage == STAGE_SKIP)
        length = length / 2 + (int64_t)(scatter(scatter(thread->windows) >> 32) >> 32) % length;
    thread->left[true] = thread->stage_length = length;
    sample_thread_resume(thread);
}

OUT_OF_LINE static void release_held(struct sample_thread *thread)
{
    thread->held[thread->held_count] = *no_accesses;
    thread->held_count = 0;
    lookup_warm_repeat(thread->lookup, thread->held);
}

static enum action action_inside(struct sample_thread *thread)
{
    if (!thread->is_inside)
        thread->visit_start = thread->instructions;
    if (thread->left[true] <= 0)
        next_stage(thread);
    return stage_is_timed(thread->stage) ? ACTION_TIME
           : thread->stage == STAGE_WARM ? ACTION_WARM
                                         : ACTION_FILTER;
}

static enum action action_outside(struct sample_thread *thread)
{
    bool skips = thread->run->fast->options.skips_outside;
    if (thread->is_inside && stage_is_timed(thread->stage) && (thread->instructions || !skips)) {
        bool was_long = thread->instructions - thread->visit_start >= LONG_VISIT;
        thread->left[false] = was_long || skips ? SHORT_TAIL : LONG_TAIL;
        return ACTION_TIME;
    }
    thread->left[false] = INT64_MAX;
    return skips ? ACTION_IGNORE : thread->stage == STAGE_SKIP ? ACTION_FILTER : ACTION_WARM;
}

OUT_OF_LINE static void decide(struct sample_thread *thread, struct sampled_block *block)
{
    enum action former = thread->action;
    thread->action = block->is_counted ? action_inside(thread) : action_outside(thread);
    thread->is_inside = block->is_counted;
    thread->form = block->is_counted ? sample_thread_form(thread) : FORM_EXACT;
    if (former == ACTION_FILTER && thread->action != ACTION_FILTER)
        release_held(thread);
    /* The lookup goes back to its last block when it gets the next. By then another thread may
     * have that block's history, so it is left with a copy. */
    if (former <= ACTION_WARM && thread->action > ACTION_WARM) {
        *thread->parked = *sample_run_form(thread->run, block, thread->form);
        lookup_warm(thread->lookup, thread->parked, no_accesses);
    }
}

ALWAYS_INLINE const uint64_t *filter(struct sample_thread *thread, const uint64_t *words)
{
    for (uint64_t word; !trace_is_block(word = *words); words++) {
        uint32_t line = (uint32_t)(word >> thread->line_bits);
        uint32_t *known = &thread->filter[line % FILTER_LINES];
        thread->held[thread->held_count] = word;
        thread->held_count += *known != line;
        *known = line;
        if (unlikely(thread->held_count == HELD_ACCESSES))
            release_held(thread);
    }
    return words;
}

static const uint64_t *ignore(const uint64_t *words)
{
    while (!trace_is_block(*words))
        words++;
    return words;
}

static void weigh_in_window(struct sample_thread *thread, struct sampled_block *block,
                            uint64_t weight)
{
    if (unlikely(!block->group_weights))
        block->group_weights = arena_take(&thread->run->weights, SAMPLE_GROUPS * sizeof(uint64_t));
    block->group_weights[thread->windows % SAMPLE_GROUPS] += weight;
}

static bool is_in_window(const struct sample_thread *thread)
{
    return thread->action == ACTION_TIME && thread->form == FORM_SAMPLED;
}

static void count_string(struct sample_thread *thread, struct sampled_block *block, size_t accesses)
{
    block->string_accesses[thread->form] += accesses;
    thread->string_accesses += accesses;
    thread->left[block->is_counted] -= (int64_t)(thread->string_accesses / RUN_WEIGHT);
    thread->string_accesses %= RUN_WEIGHT;
    if (is_in_window(thread))
        weigh_in_window(thread, block, accesses);
}

OUT_OF_LINE static const uint64_t *execute_slowly(struct sample_thread *thread,
                                                  struct sampled_block *block,
                                                  const uint64_t *words)
{
    if (block->is_counted != thread->is_inside || thread->left[block->is_counted] <= 0)
        decide(thread, block);
    thread->latest = block;
    thread->left[block->is_counted] -= block->count;
    thread->instructions += block->is_counted ? block->count : 0;
    block->runs[thread->form]++;
    const uint64_t *end;
    if (thread->action == ACTION_TIME) {
        end = lookup_execute(thread->lookup, sample_run_form(thread->run, block, thread->form),
                             words);
        thread->ends_in_mark = false;
        if (is_in_window(thread)) {
            block->window_runs++;
            weigh_in_window(thread, block, RUN_WEIGHT);
        }
    } else if (thread->action == ACTION_WARM) {
        end = lookup_warm(thread->lookup, sample_run_form(thread->run, block, thread->form), words);
    } else {
        end = thread->action == ACTION_FILTER ? filter(thread, words) : ignore(words);
    }
    if (unlikely(block->is_string))
        count_string(thread, block, (size_t)(end - words));
    return end;
}

const uint64_t *sample_thread_execute(void *context, void *prepared, const uint64_t *words)
{
    struct sample_thread *thread = context;
    struct sampled_block *block = prepared;
    if (thread->action != ACTION_FILTER || thread->left[true] <= 0 || !thread->is_inside ||
        !block->is_counted || block->is_string)
        return execute_slowly(thread, block, words);
    thread->left[true] -= block->count;
    thread->instructions += block->count;
    block->runs[FORM_SAMPLED]++;
    return filter(thread, words);
}

/* One string instruction may last for several stages. */
const uint64_t *sample_thread_repeat(void *context, const uint64_t *words)
{
    struct sample_thread *thread = context;
    struct sampled_block *block = thread->latest;
    if (!block || !block->is_string)
        return ignore(words);
    if (thread->left[block->is_counted] <= 0) {
        decide(thread, block);
        if (thread->action <= ACTION_WARM)
            lookup_warm(thread->lookup, sample_run_form(thread->run, block, thread->form),
                        no_accesses);
    }
    const uint64_t *end = thread->action == ACTION_TIME   ? lookup_repeat(thread->lookup, words)
                          : thread->action == ACTION_IGNORE ? ignore(words)
                                                            : filter(thread, words);
    if (thread->action == ACTION_WARM && thread->held_count)
        release_held(thread);
    count_string(thread, block, (size_t)(end - words));
    return end;
}

void sample_thread_listen(void *context, struct mark_listener listener)
{
    struct sample_thread *thread = context;
    core_listen(thread->fast->core,
                thread->clock ? sample_clock_listen(thread->clock, listener) : listener);
}

void sample_thread_flush(void *context)
{
    struct sample_thread *thread = context;
    thread->fast->writer->flush(thread->fast->writer);
    thread->ends_in_mark = false;
}

void sample_thread_mark(void *context, struct mark mark)
{
    struct sample_thread *thread = context;
    /* The core expects an arrival after a mark. */
    if (thread->ends_in_mark && stage_is_timed(thread->stage))
        sample_thread_flush(thread);
    thread->ends_in_mark = true;
    thread->run->fast->engine.mark(thread->fast, mark);
}
