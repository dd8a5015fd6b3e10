#include "tools/snippet/traced.h"

#include "tools/snippet/context.h"
#include "tools/snippet/harness.h"
#include "tools/snippet/image.h"
#include "trace/command/choice.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum {
    /* A first run of two iterations finds how many fit in the second, which lets the caches and the
     * predictor warm up for a quarter of its length. */
    TRIAL_ITERATIONS = 2,
    WANTED_INSTRUCTIONS = 2000000,
    WANTED_KERNEL_CYCLES = 20000000,
    MIN_ITERATIONS = 4,
    MAX_ITERATIONS = 8000,
};

struct run {
    struct snippet_set *set;
    const struct launcher *launcher;
    struct program *program;
    struct image image;
    const char *crash_path;
    bool includes_kernel;
};

static bool explain_illegal(const struct run *run, uint64_t address, struct error *error)
{
    const struct decoded *decoded = image_decode(run->set, &run->image, address);
    if (!decoded)
        return error_set(error, "it crashed at an illegal instruction (SIGILL)");
    error_set(error, "it reached `%s`, an illegal instruction (SIGILL) for %s as %s",
              snippet_text(run->set, decoded, address), run->launcher->title, run->set->cpu->name);
    return error_advise(error, "if that CPU lacks it, choose another --cpu; code without branches "
                               "or calls is estimated without being run");
}

static bool explain(const struct run *run, const struct tracer_result *result, struct error *error)
{
    struct harness_crash crash = {.signal = (uint64_t)result->signal};
    g_autofree char *record = NULL;
    size_t size;
    if (g_file_get_contents(run->crash_path, &record, &size, NULL) && size == sizeof crash) {
        memcpy(&crash, record, size);
        if (run->set->cpu->arch->is_big_endian)
            crash = (struct harness_crash){GUINT64_FROM_BE(crash.signal),
                                           GUINT64_FROM_BE(crash.address)};
    }
    switch (crash.signal) {
    case 0:
        return error_set(error, "it called exit, with status %d", result->exit_status);
    case SIGALRM:
        error_set(error, "it did not end, and was stopped after %d s", SNIPPET_TIME_LIMIT);
        return error_advise(error, "check its loops; for long work, use `takt run`");
    case SIGILL:
        return explain_illegal(run, crash.address, error);
    case SIGSEGV:
    case SIGBUS:
        error_set(error, "it crashed with a segmentation fault (SIG%s) at address 0x%" PRIx64,
                  sigabbrev_np((int)crash.signal), crash.address);
        return error_advise(error, "it runs many times over, so its pointers and indexes must stay "
                                   "valid; --var and --setup give their first values");
    case SIGFPE:
        return error_set(error, "it crashed in a division by zero, or one that overflows (SIGFPE)");
    default:
        return error_set(error, "it crashed with signal %d (%s)", (int)crash.signal,
                         strsignal((int)crash.signal));
    }
}

static bool run_iterations(const struct run *run, unsigned iterations, struct steady_state *state,
                           struct error *error)
{
    struct snippet_set *set = run->set;
    g_autofree char *count = g_strdup_printf("%u", iterations);
    g_autofree char *seconds = g_strdup_printf("%d", SNIPPET_TIME_LIMIT);
    char *arguments[] = {"snippet", count, seconds, (char *)run->crash_path, NULL};
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    struct tracer_options options = {.launcher = run->launcher,
                                     .program = run->program,
                                     .arguments = arguments,
                                     .guest_cpu = set->cpu->guest_cpu,
                                     .wants_accesses = true,
                                     .wants_system_calls = run->includes_kernel,
                                     .input = nothing,
                                     .output = nothing};
    struct steady_trace *trace =
        steady_trace_new(set->decoder, run->image.latch, run->image.done, MAX(iterations / 4, 1));
    if (run->includes_kernel)
        steady_trace_include_kernel(trace, set->cpu);
    struct trace_sink sink = steady_trace_sink(trace);
    struct tracer_result result;
    bool is_done = tracer_run(&options, &sink, &result, error);
    close(nothing);
    set->is_interrupted |= result.interrupted;
    if (result.interrupted)
        is_done = error_set(error, "it was interrupted");
    else if (is_done && result.damaged)
        is_done = error_set(error, "it wrote to memory that is not its own");
    else if (is_done && result.exit_status != HARNESS_FINISHED)
        is_done = explain(run, &result, error);
    is_done = is_done && steady_trace_result(trace, state, error);
    steady_trace_free(trace);
    return is_done;
}

/* Code that makes no system call has no page faults in its steady state either. */
static bool run_with_any_kernel(struct run *run, unsigned iterations, struct steady_state *state,
                                struct error *error)
{
    if (!run_iterations(run, iterations, state, error))
        return false;
    if (run->includes_kernel || !steady_state_makes_system_calls(state))
        return true;
    run->includes_kernel = true;
    steady_state_clear(state);
    return run_iterations(run, iterations, state, error);
}

static bool run_enough(struct run *run, struct steady_state *state, struct error *error)
{
    if (!run_with_any_kernel(run, TRIAL_ITERATIONS, state, error))
        return false;
    double iterations = MIN(WANTED_INSTRUCTIONS / MAX(state->executions, 1), MAX_ITERATIONS);
    iterations = MIN(iterations, WANTED_KERNEL_CYCLES / MAX(state->kernel_cycles, 1));
    if (iterations < MIN_ITERATIONS)
        return true;
    steady_state_clear(state);
    return run_with_any_kernel(run, (unsigned)iterations, state, error);
}

/* A block ends where the loop's own instructions start. */
static void rebase_block(const struct run *run, const struct snippet *snippet,
                         struct steady_state *state)
{
    for (unsigned i = 0; i < state->instructions->len; i++)
        g_array_index(state->instructions, struct steady_instruction, i).address -=
            run->image.latch - snippet->bytes->len;
}

bool traced_estimate(struct snippet_set *set, const struct snippet *snippet,
                     struct steady_state *state, struct error *error)
{
    const char *path =
        snippet->recipe ? snippet->recipe->program : harness_program(set, snippet, error);
    struct run run = {.set = set};
    bool is_done =
        path && (run.crash_path = snippet_context_file(set, ".crash", NULL, error)) &&
        (run.program = program_find(path, error)) &&
        (run.launcher = tracer_choose(run.program->arch, set->request->tracer, NULL, error)) &&
        image_open(&run.image, path, error) && run_enough(&run, state, error);
    if (is_done && !snippet->recipe)
        rebase_block(&run, snippet, state);
    image_close(&run.image);
    g_clear_pointer(&run.program, program_free);
    return is_done;
}
