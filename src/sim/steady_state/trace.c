#include "trace/format/trace.h"
#include "sim/code/code.h"
#include "sim/model/lookup.h"
#include "sim/steady_state/steady_run.h"

enum {
    WATCHED = 1 << 16,
    LONGEST_EXECUTION = 1 << 18, /* in words; the rest of a block's accesses are lost */
};

struct traced_piece {
    struct piece *piece;
    bool ends_round;
};

struct steady_trace {
    struct event_writer writer; /* first, so that `flush` finds the rest */
    uint64_t harness_start, harness_end, warm_rounds, rounds;
    struct code code;
    GArray *pieces; /* of struct traced_piece, by block number */
    struct steady_run *steady_run;
    struct lookup *lookup;
    bool has_thread;
    GArray *words; /* the latest block word, and its accesses so far */
    const struct code_block *previous;
    struct piece *running;
    bool is_new;
    uint64_t mispredicts_at_start, mispredicts_at_end;
    union event events[2 * EVENTS_PER_BLOCK];
};

static void flush(struct event_writer *writer)
{
    struct steady_trace *trace = (struct steady_trace *)writer;
    steady_run_run(trace->steady_run, trace->running, trace->is_new, trace->events, writer->next);
    trace->is_new = false;
    writer->next = trace->events;
}

struct steady_trace *steady_trace_new(struct decode_cache *decoder, uint64_t harness_start,
                                      uint64_t harness_end, uint64_t warm_rounds)
{
    static const char *const no_functions[] = {NULL};
    static const struct selection everything = {.functions = no_functions};
    const struct timing_tables *tables = decode_cache_tables(decoder);
    struct steady_trace *trace = g_new0(struct steady_trace, 1);
    trace->writer = (struct event_writer){trace->events, trace->events + EVENTS_PER_BLOCK, flush};
    trace->harness_start = harness_start;
    trace->harness_end = harness_end;
    trace->warm_rounds = MAX(warm_rounds, 1);
    code_init(&trace->code, decoder, &everything, "", NULL);
    trace->pieces = g_array_new(false, true, sizeof(struct traced_piece));
    trace->steady_run = steady_run_new(tables);
    trace->lookup = lookup_new(&tables->cpu->parameters, &trace->writer, 0);
    trace->words = g_array_new(false, false, sizeof(uint64_t));
    return trace;
}

void steady_trace_free(struct steady_trace *trace)
{
    if (!trace)
        return;
    code_clear(&trace->code);
    g_array_unref(trace->pieces);
    steady_run_free(trace->steady_run);
    lookup_free(trace->lookup);
    g_array_unref(trace->words);
    g_free(trace);
}

static void define_block(void *context, const struct trace_block *traced)
{
    struct steady_trace *trace = context;
    const struct code_block *block = code_define(&trace->code, traced);
    unsigned count = 0;
    for (uint64_t address = block->address;
         count < block->count && (address < trace->harness_start || address >= trace->harness_end);)
        address += block->instructions[count++]->encoding.size;
    struct traced_piece piece = {
        steady_run_add(trace->steady_run, block->address, 0, block->instructions, count),
        block->end == trace->harness_end};
    g_array_append_val(trace->pieces, piece);
}

static void end_round(struct steady_trace *trace)
{
    lookup_note_branch(trace->lookup, trace->harness_end);
    trace->mispredicts_at_end = lookup_misses(trace->lookup).mispredicts;
    if (++trace->rounds > trace->warm_rounds) {
        steady_run_end_rounds(trace->steady_run, 1);
    } else if (trace->rounds == trace->warm_rounds) {
        trace->mispredicts_at_start = trace->mispredicts_at_end;
        steady_run_start_counting(trace->steady_run, WATCHED);
    }
}

/* `words` are a block word, its accesses, and the next block word. */
static void execute(struct steady_trace *trace, const uint64_t *words)
{
    uint64_t number = trace_payload(*words++);
    if (number >= trace->pieces->len)
        return;
    const struct code_block *block = trace->code.blocks->pdata[number];
    const struct traced_piece *traced = &g_array_index(trace->pieces, struct traced_piece, number);
    if (code_block_repeats(trace->previous, block)) {
        lookup_repeat(trace->lookup, words);
        flush(&trace->writer);
        return;
    }
    trace->previous = block;
    trace->running = traced->piece;
    trace->is_new = true;
    /* The harness's own accesses, such as to its counter, only warm the caches. */
    lookup_execute(trace->lookup, traced->piece->block, words);
    flush(&trace->writer);
    if (traced->ends_round)
        end_round(trace);
}

static void *start_thread(void *context)
{
    struct steady_trace *trace = context;
    bool is_first = !trace->has_thread;
    trace->has_thread = true;
    return is_first ? trace : NULL;
}

static void consume(void *context, void *thread, const uint64_t *words, size_t count)
{
    struct steady_trace *trace = context;
    GArray *held = trace->words;
    for (size_t i = 0; thread && i < count; i++) {
        uint64_t word = words[i];
        if (trace_is_block(word) && held->len) {
            execute(trace, (uint64_t *)g_array_append_val(held, word)->data);
            g_array_set_size(held, 0);
        }
        if (trace_is_block(word) || (held->len && held->len < LONGEST_EXECUTION))
            g_array_append_val(held, word);
    }
}

static void end_thread(void *context, void *thread)
{
    const uint64_t closing = trace_block_word(0);
    consume(context, thread, &closing, 1);
}

struct trace_sink steady_trace_sink(struct steady_trace *trace)
{
    return (struct trace_sink){.context = trace,
                               .define_block = define_block,
                               .start_thread = start_thread,
                               .consume = consume,
                               .end_thread = end_thread};
}

bool steady_trace_result(struct steady_trace *trace, struct steady_state *state,
                         struct error *error)
{
    if (!steady_run_result(trace->steady_run, state))
        return error_set(error, "the code did not finish enough rounds to be timed");
    state->mispredicts = (double)(trace->mispredicts_at_end - trace->mispredicts_at_start) /
                         (double)(trace->rounds - trace->warm_rounds);
    return true;
}
