#include "sim/sampling/sample_thread.h"

#include "sim/engine/weave_feed.h"
#include "sim/model/lookup_shared.h"
#include "sim/sampling/sample_clock.h"
#include "sim/sampling/sample_filter.h"
#include "trace/format/trace.h"

/* In instructions. */
static const int64_t stage_lengths[] = {
    [STAGE_EXACT] = 10000000,
    [STAGE_WINDOW] = 40000,
    [STAGE_SKIP] = 1100000, /* on average */
    [STAGE_WARM] = 160000,
};

enum {
    /* A visit to the selection that follows untimed code starts from another place's pipeline. That
     * is an error of some tens of cycles, so short visits keep the timing going for longer. */
    LONG_VISIT = 50000,
    SHORT_TAIL = 2000,
    LONG_TAIL = 1000000,
    FIRST_EXACT_STAGES = 3,
    /* Code that overflows the instruction cache warms the predictor too slowly, and varies too much
     * between windows. So it is timed in full: from a window with the first of these misses in a
     * thousand instructions, until a stage with fewer than the second. */
    SPRAWLING_MISSES = 8,
    SETTLED_MISSES = 4,
    /* Threads that skip different stretches never meet. So all are timed in full while one spins,
     * shares lines or draws on memory: more often than this in a thousand instructions. */
    SHARED_ACCESSES = 1,
    MEMORY_MISSES = 4,
    CODE_LINE_BITS = 6,
    CODE_LINES = 2048,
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
    enum phase phase;
    bool is_inside;
    const uint64_t *unfiltered; /* the first of the words in hand that the filter is still to get */
    struct sampled_block *string; /* the latest block that ends in a string instruction */
    struct lookup *lookup;
    enum stage stage;
    int64_t stage_length;
    uint64_t visit_start, windows;
    uint64_t string_accesses; /* too few so far to count as an instruction */
    uint64_t string_address;  /* of the latest */
    struct sample_run *run;
    struct fast_thread *fast;
    struct sample_totals *totals;
    struct sample_clock *clock;      /* NULL unless it samples */
    struct sample_filter *filter;    /* NULL until it is needed */
    uint32_t code_lines[CODE_LINES]; /* that blocks have started in during this skip */
    unsigned alarms;                 /* its siblings', before the stage */
    uint64_t shared_accesses;        /* likewise */
    uint64_t events[EVENT_COUNT];    /* before the stage */
};

static const uint64_t no_accesses[] = {~TRACE_PAYLOAD_MASK};

static struct block_counters *counters_of(const struct sample_thread *thread,
                                          struct sampled_block *block)
{
    struct engine *fast = &thread->run->fast->engine;
    if (unlikely(!block->counters[thread->phase]))
        block->counters[thread->phase] =
            fast->methods->new_counters(fast, block->code, block->is_counted);
    return block->counters[thread->phase];
}

struct sample_thread *sample_thread_new(struct sample_run *run, struct thread_outputs outputs)
{
    struct sample_thread *thread = g_new0(struct sample_thread, 1);
    thread->run = run;
    thread->fast = run->fast->engine.methods->start_thread(&run->fast->engine, outputs);
    thread->lookup = thread->fast->lookup;
    thread->is_inside = true;
    thread->left[true] = INT64_MAX;
    if (run->fast->options.samples) {
        thread->totals = g_new0(struct sample_totals, 1);
        thread->totals->counters = outputs.counters;
        g_ptr_array_add(run->totals, thread->totals);
        thread->clock =
            sample_clock_new(thread->fast->core, &thread->totals->exact, run->estimate.group_ticks);
        core_listen(thread->fast->core,
                    sample_clock_listen(thread->clock, outputs.listener, outputs.schedule));
        thread->left[true] = thread->stage_length = FIRST_EXACT_STAGES * stage_lengths[STAGE_EXACT];
    }
    return thread;
}

static bool is_alarmed(const struct sample_thread *thread)
{
    return thread->fast->feed && weave_feed_alarms(thread->fast->feed, false) != thread->alarms;
}

void sample_thread_resume(void *handle)
{
    struct sample_thread *thread = handle;
    if (!stage_is_timed(thread->stage) && is_alarmed(thread) && thread->left[true] > 0) {
        thread->stage_length -= thread->left[true];
        thread->left[true] = 0;
    }
    if (stage_is_timed(thread->stage) || thread->fast->feed)
        thread->run->fast->engine.methods->resume(thread->fast);
    else
        handoff_select(thread->run->fast->handoff, sample_clock_recipient(thread->clock));
}

static enum phase sample_thread_phase(const struct sample_thread *thread)
{
    return thread->stage == STAGE_EXACT ? PHASE_EXACT : PHASE_SAMPLED;
}

static void tell_clock(struct sample_thread *thread, enum stage next, bool is_last)
{
    struct stage_end end = {thread->instructions, (uint8_t)thread->stage, (uint8_t)next,
                            thread->windows % SAMPLE_GROUPS, is_last};
    struct strand_call call = sample_clock_end_woven(thread->clock, end);
    if (thread->fast->feed)
        weave_feed_call(thread->fast, &call);
    else
        sample_clock_end_stage(thread->clock, thread->run->fast->handoff, end);
}

static void end_stage(struct sample_thread *thread, enum stage next, bool is_last)
{
    struct sample_totals *totals = thread->totals;
    uint64_t work = (uint64_t)(thread->stage_length - thread->left[true]);
    const uint64_t *events = lookup_events(thread->lookup);
    for (unsigned event = 0; thread->stage == STAGE_EXACT && event < EVENT_COUNT; event++)
        totals->exact.events[event] += events[event] - thread->events[event];
    memcpy(thread->events, events, sizeof thread->events);
    if (thread->stage != STAGE_EXACT)
        totals->work += work;
    tell_clock(thread, next, is_last);
    if (thread->stage == STAGE_WINDOW) {
        totals->window_work += work;
        thread->windows++;
        thread->run->windows++;
    }
}

void sample_thread_end(void *handle)
{
    struct sample_thread *thread = handle;
    struct engine *fast = &thread->run->fast->engine;
    if (thread->clock)
        end_stage(thread, STAGE_EXACT, true);
    fast->methods->end_thread(thread->fast);
    sample_filter_free(thread->filter);
    g_free(thread);
}

static enum stage stage_after(const struct sample_thread *thread)
{
    uint64_t misses =
        lookup_events(thread->lookup)[EVENT_L1I_MISSES] - thread->events[EVENT_L1I_MISSES];
    uint64_t rate = 1000 * misses / (uint64_t)thread->stage_length;
    if (thread->stage == STAGE_EXACT)
        return rate >= SETTLED_MISSES ? STAGE_EXACT : STAGE_WINDOW;
    if (thread->stage == STAGE_WINDOW)
        return rate >= SPRAWLING_MISSES ? STAGE_EXACT : STAGE_SKIP;
    return thread->stage == STAGE_WARM ? STAGE_WINDOW : thread->stage + 1;
}

/* Returns whether it, or a sibling, has been seen to affect the others during the stage. */
static bool meets_siblings(struct sample_thread *thread)
{
    if (!thread->fast->feed)
        return false;
    uint64_t shared = lookup_shared_accesses(thread->lookup) - thread->shared_accesses;
    uint64_t misses =
        lookup_events(thread->lookup)[EVENT_LLC_MISSES] - thread->events[EVENT_LLC_MISSES];
    uint64_t thousands = (uint64_t)thread->stage_length / 1000;
    bool meets = shared > SHARED_ACCESSES * thousands || misses > MEMORY_MISSES * thousands;
    unsigned former = thread->alarms;
    thread->alarms = weave_feed_alarms(thread->fast->feed, meets);
    thread->shared_accesses += shared;
    return thread->alarms != former;
}

static void next_stage(struct sample_thread *thread)
{
    enum stage next = meets_siblings(thread) ? STAGE_EXACT : stage_after(thread);
    end_stage(thread, next, false);
    thread->stage = next;
    int64_t length = stage_lengths[thread->stage];
    /* Even gaps could fall into step with one of the program's loops. */
    if (thread->stage == STAGE_SKIP)
        length = length / 2 + (int64_t)scatter_twice(thread->windows) % length;
    if (thread->stage == STAGE_SKIP && thread->filter) {
        sample_filter_forget(thread->filter);
        memset(thread->code_lines, 0, sizeof thread->code_lines);
    }
    thread->left[true] = thread->stage_length = length;
    sample_thread_resume(thread);
}

void sample_thread_pause(void *handle, const uint64_t *end)
{
    struct sample_thread *thread = handle;
    if (!thread->unfiltered)
        return;
    if (!thread->filter)
        thread->filter = sample_filter_new(thread->run->fast->cpu, thread->lookup);
    sample_filter_take(thread->filter, thread->unfiltered, end);
    thread->unfiltered = NULL;
}

static enum action untimed_action(const struct sample_thread *thread)
{
    return thread->stage == STAGE_SKIP ? ACTION_FILTER : ACTION_WARM;
}

static enum action action_inside(struct sample_thread *thread)
{
    if (!thread->is_inside)
        thread->visit_start = thread->instructions;
    if (thread->left[true] <= 0)
        next_stage(thread);
    return stage_is_timed(thread->stage) ? ACTION_TIME : untimed_action(thread);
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
    if (thread->fast->outputs.lockstep) /* an observer sees the times of all blocks */
        return ACTION_TIME;
    if (thread->fast->feed && !skips) /* the selection may wait for it, or fight with it */
        return ACTION_TIME;
    return skips ? ACTION_IGNORE : untimed_action(thread);
}

OUT_OF_LINE static void decide(struct sample_thread *thread, struct sampled_block *block,
                               const uint64_t *words)
{
    sample_thread_pause(thread, words);
    enum action former = thread->action;
    thread->action = block->is_counted ? action_inside(thread) : action_outside(thread);
    thread->is_inside = block->is_counted;
    thread->phase = block->is_counted ? sample_thread_phase(thread) : PHASE_EXACT;
    /* This resolves the last branch that the predictor saw. */
    if (former <= ACTION_WARM && thread->action > ACTION_WARM)
        lookup_warm(thread->lookup, counters_of(thread, block), no_accesses);
}

/* The data before it goes first, or the order would depend on how the trace was cut up. */
OUT_OF_LINE static void keep_code(struct sample_thread *thread, uint64_t address,
                                  const uint64_t *words)
{
    sample_thread_pause(thread, words);
    lookup_warm_code(thread->lookup, address);
}

ALWAYS_INLINE void leave_to_filter(struct sample_thread *thread, const struct sampled_block *block,
                                   const uint64_t *words)
{
    uint32_t line = (uint32_t)(block->address >> CODE_LINE_BITS);
    if (unlikely(thread->code_lines[line % CODE_LINES] != line)) {
        thread->code_lines[line % CODE_LINES] = line;
        keep_code(thread, block->address, words);
    }
    if (unlikely(!thread->unfiltered))
        thread->unfiltered = words;
}

static const uint64_t *end_of_accesses(const uint64_t *words)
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
    return thread->action == ACTION_TIME && thread->phase == PHASE_SAMPLED;
}

/* A tracer may give just one element of each line, which then stands for those left out. */
static uint64_t weigh_string(struct sample_thread *thread, const uint64_t *words)
{
    const uint64_t line_bytes = 64;
    uint64_t accesses = (uint64_t)(end_of_accesses(words) - words);
    if (!accesses)
        return 0;
    uint64_t last = words[accesses - 1], address = trace_payload(last);
    uint64_t stride = MAX(address, thread->string_address) - MIN(address, thread->string_address);
    thread->string_address = address;
    if (likely(stride <= accesses * trace_access_size(last)) || stride > line_bytes)
        return accesses;
    return accesses * stride / trace_access_size(last);
}

static void count_string(struct sample_thread *thread, struct sampled_block *block,
                         const uint64_t *words)
{
    uint64_t accesses = weigh_string(thread, words);
    block->string_accesses[thread->phase] += accesses;
    thread->string_accesses += accesses;
    thread->left[block->is_counted] -= (int64_t)(thread->string_accesses / RUN_WEIGHT);
    thread->string_accesses %= RUN_WEIGHT;
    if (is_in_window(thread))
        weigh_in_window(thread, block, accesses);
}

ALWAYS_INLINE void count_run(struct sample_thread *thread, struct sampled_block *block)
{
    thread->left[block->is_counted] -= block->count;
    thread->instructions += (uint64_t)block->count * block->is_counted;
    block->runs[thread->phase]++;
}

OUT_OF_LINE static void execute_slowly(struct sample_thread *thread, struct sampled_block *block,
                                       const uint64_t *words)
{
    if (block->is_counted != thread->is_inside || thread->left[block->is_counted] <= 0)
        decide(thread, block, words);
    count_run(thread, block);
    if (unlikely(block->is_string)) {
        thread->string = block;
        thread->string_address = 0;
        count_string(thread, block, words);
    }
    if (is_in_window(thread)) {
        block->window_runs++;
        weigh_in_window(thread, block, RUN_WEIGHT);
    }
    if (thread->action == ACTION_TIME)
        lookup_execute(thread->lookup, counters_of(thread, block), words);
    else if (thread->action == ACTION_WARM)
        lookup_warm(thread->lookup, counters_of(thread, block), words);
    else if (thread->action == ACTION_FILTER)
        leave_to_filter(thread, block, words);
}

void sample_thread_execute(void *handle, void *counters, const uint64_t *words)
{
    struct sample_thread *thread = handle;
    struct sampled_block *block = counters;
    if (block->is_counted != thread->is_inside || thread->left[block->is_counted] <= 0 ||
        block->is_string || thread->action == ACTION_TIME) {
        execute_slowly(thread, block, words);
        return;
    }
    count_run(thread, block);
    if (thread->action == ACTION_WARM)
        lookup_warm(thread->lookup, counters_of(thread, block), words);
    else if (thread->action == ACTION_FILTER)
        leave_to_filter(thread, block, words);
}

/* One string instruction may last for several stages. */
void sample_thread_repeat(void *handle, const uint64_t *words)
{
    struct sample_thread *thread = handle;
    struct sampled_block *block = thread->string;
    if (!block)
        return;
    if (thread->left[block->is_counted] <= 0) {
        decide(thread, block, words);
        if (thread->action <= ACTION_WARM)
            lookup_warm(thread->lookup, counters_of(thread, block), no_accesses);
    }
    count_string(thread, block, words);
    if (thread->action == ACTION_TIME)
        lookup_repeat(thread->lookup, words);
    else if (thread->action == ACTION_WARM)
        lookup_warm_repeat(thread->lookup, words);
    else if (thread->action == ACTION_FILTER)
        leave_to_filter(thread, block, words);
}

void sample_thread_mark(void *handle, struct mark mark)
{
    struct sample_thread *thread = handle;
    thread->run->fast->engine.methods->mark(thread->fast, mark);
}

struct kernel_misses sample_thread_visit_kernel(void *handle, const struct kernel_visit *visit)
{
    struct sample_thread *thread = handle;
    if (thread->action == ACTION_IGNORE)
        return lookup_visit_kernel(thread->lookup, &(struct kernel_visit){.pages = visit->pages});
    return lookup_visit_kernel(thread->lookup, visit);
}

struct weave_feed *sample_thread_join(void *handle, struct weave_feed *feed)
{
    struct sample_thread *thread = handle;
    if (!thread->is_inside && thread->action != ACTION_IGNORE)
        thread->action = ACTION_TIME;
    feed = thread->run->fast->engine.methods->join(thread->fast, feed);
    thread->alarms = weave_feed_alarms(feed, false);
    return feed;
}

void sample_thread_tell(void *handle, enum thread_news news, uint64_t value)
{
    struct sample_thread *thread = handle;
    if (!stage_is_timed(thread->stage))
        tell_clock(thread, thread->stage, false);
    weave_feed_alarms(thread->fast->feed, news == NEWS_SPIN);
    thread->run->fast->engine.methods->tell(thread->fast, news, value);
}

void sample_thread_sync(void *handle)
{
    struct sample_thread *thread = handle;
    thread->run->fast->engine.methods->sync(thread->fast);
    sample_thread_resume(thread);
}
