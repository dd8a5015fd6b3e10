#include "host/calibrate/replay.h"

#include "sim/steady_state/steady.h"
#include "trace/format/trace.h"
#include "trace/source/source.h"

#include <math.h>

static const double FIT_PRECISION = 1.01;

struct walked_block {
    bool is_defined;
    uint8_t flow;
    uint32_t number, end, target;
};

/* A kernel's loop as a synthetic source: nothing runs, and its branches go as they are told. */
struct loop_source {
    struct trace_source source;
    const struct replay *replay;
    struct walked_block *blocks; /* by offset */
    uint32_t block_count;
};

/* An x86 branch ends in its displacement, which is one byte only in the shortest form. */
static int32_t displacement(const uint8_t *end, unsigned size)
{
    int32_t wide;
    if (size == 2)
        return (int8_t)end[-1];
    memcpy(&wide, end - sizeof wide, sizeof wide);
    return wide;
}

static struct walked_block define_block(struct loop_source *loop,
                                        const struct trace_request *request, uint32_t start)
{
    const uint8_t *code = loop->replay->kernel->code;
    uint8_t sizes[TRACE_MAX_INSTRUCTIONS];
    struct trace_block traced = {
        .address = (uintptr_t)code + start, .sizes = sizes, .bytes = code + start};
    struct walked_block block = {.is_defined = true, .number = loop->block_count++, .end = start};
    unsigned size;
    do {
        size = decode_cache_measure(request->decoder, code + block.end, LONGEST_INSTRUCTION);
        block.flow = decode_cache_get(request->decoder, code + block.end, size)->instruction.flow;
        block.end += sizes[traced.count++] = (uint8_t)size;
    } while (block.flow == FLOW_NEXT && traced.count < TRACE_MAX_INSTRUCTIONS);
    if (block.flow != FLOW_NEXT)
        block.target = block.end + displacement(code + block.end, size);
    request->sink.define_block(request->sink.context, &traced);
    return block;
}

static bool run_loop(struct trace_source *source, const struct trace_request *request,
                     struct error *error G_GNUC_UNUSED)
{
    struct loop_source *loop = (struct loop_source *)source;
    const struct replay *replay = loop->replay;
    void *thread = request->sink.start_thread(request->sink.context);
    size_t outcome = 0;
    uint32_t at = loop->replay->kernel->body;
    for (unsigned iteration = 0; iteration < replay->warm_iterations + replay->iterations;) {
        struct walked_block *block = &loop->blocks[at];
        if (!block->is_defined)
            *block = define_block(loop, request, at);
        uint64_t word = trace_block_word(block->number);
        request->sink.consume(request->sink.context, thread, &word, 1);
        bool ends_iteration = block->end == loop->replay->kernel->end;
        bool is_taken = block->flow == FLOW_CONDITIONAL && !ends_iteration
                            ? replay->outcomes[outcome++ % replay->outcome_count]
                            : block->flow != FLOW_NEXT;
        at = is_taken ? block->target : block->end;
        iteration += ends_iteration;
    }
    request->sink.end_thread(request->sink.context, thread);
    return true;
}

static void close_loop(struct trace_source *source)
{
    g_free(((struct loop_source *)source)->blocks);
}

static struct trace_source *loop_source_open(const struct replay *replay, const struct arch *arch)
{
    struct loop_source *loop = g_new(struct loop_source, 1);
    *loop = (struct loop_source){.source = {.run = run_loop, .close = close_loop},
                                 .replay = replay,
                                 .blocks = g_new0(struct walked_block, replay->kernel->end)};
    trace_source_init(&loop->source, (struct trace_setting){.arch = arch});
    return &loop->source;
}

double replay_cycles(struct lab *lab, const struct replay *replay)
{
    struct error *error = &lab->notes->error;
    if (!lab->decoder && !(lab->decoder = decode_cache_new(lab->cpu, error)))
        lab_fail(lab);
    lab->notes->progress.beats++;
    const struct kernel *kernel = replay->kernel;
    uintptr_t code = (uintptr_t)kernel->code;
    struct steady_trace *trace = steady_trace_new(lab->decoder, code + kernel->counter,
                                                  code + kernel->end, replay->warm_iterations);
    struct trace_source *loop = loop_source_open(replay, lab->cpu->arch);
    struct trace_request request = {.sink = steady_trace_sink(trace), .decoder = lab->decoder};
    bool has_run = loop->run(loop, &request, error);
    trace_source_close(loop);
    struct steady_state state;
    if (!has_run || !steady_trace_result(trace, &state, error))
        lab_fail(lab);
    double cycles = state.cycles;
    steady_state_clear(&state);
    steady_trace_free(trace);
    return cycles;
}

static double cycles_with(struct lab *lab, const struct replay *replay, size_t parameter,
                          double value)
{
    double before = parameter_get(lab->known, parameter);
    bool is_real = parameter_table[parameter].kind == PARAMETER_REAL;
    parameter_set(&lab->cpu->parameters, parameter, is_real ? value : round(value));
    double cycles = replay_cycles(lab, replay);
    parameter_set(&lab->cpu->parameters, parameter, before);
    return cycles;
}

double replay_fit(struct lab *lab, const struct replay *replay, size_t parameter, double min,
                  double max, double cycles)
{
    bool rises =
        cycles_with(lab, replay, parameter, min) < cycles_with(lab, replay, parameter, max);
    while (max > min * FIT_PRECISION) {
        double middle = sqrt(min * max);
        if ((cycles_with(lab, replay, parameter, middle) < cycles) == rises)
            min = middle;
        else
            max = middle;
    }
    return sqrt(min * max);
}
