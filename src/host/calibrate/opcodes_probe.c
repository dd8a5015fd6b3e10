#include "host/calibrate/opcodes_probe.h"

#include "host/measure/campaign.h"
#include "host/measure/guard.h"
#include "host/measure/harness.h"

#include <math.h>
#include <string.h>

enum {
    PROBES_IN_A_CHILD = 96,
    SAMPLES_IN_A_READING = 5,
    MIN_QUIET_SAMPLES = 2,
    ATTEMPTS_IN_A_ROW = 4,
    MAX_STILL_SECONDS = 20,
    LOOP_ALIGNMENT = 64,
};

static const double TOLERANCE = 0.02;
static const double MIN_SECONDS_FOR_A_PROBE = 0.0003, MAX_SECONDS_FOR_A_PROBE = 0.01;
static const double SECONDS_TO_LEARN_THE_CORE = 0.3;

/* In memory that the child shares. */
struct shift {
    struct progress progress;
    struct quiet_level quiet;
    struct opcode_probe *probes[PROBES_IN_A_CHILD];
    struct measurement results[PROBES_IN_A_CHILD];
    size_t count;
    double seconds_for_a_probe;
    bool has_failed;
    struct error error;
};

struct loop {
    struct unrolled code;
    uint64_t iterations;
};

static void probe_free(void *pointer)
{
    struct opcode_probe *probe = pointer;
    g_byte_array_unref(probe->body);
    g_free(probe);
}

void opcode_prober_init(struct opcode_prober *prober, unsigned core_width)
{
    *prober = (struct opcode_prober){.quiet.core_width = core_width,
                                     .seconds_for_a_probe = MIN_SECONDS_FOR_A_PROBE,
                                     .probes = g_ptr_array_new_with_free_func(probe_free)};
}

void opcode_prober_clear(struct opcode_prober *prober)
{
    g_clear_pointer(&prober->probes, g_ptr_array_unref);
}

struct opcode_probe *opcode_prober_add(struct opcode_prober *prober, const GByteArray *setup)
{
    struct opcode_probe *probe = g_new(struct opcode_probe, 1);
    *probe = (struct opcode_probe){.setup = setup, .body = g_byte_array_new(), .cycles = NAN};
    g_ptr_array_add(prober->probes, probe);
    return probe;
}

static void put(GByteArray *code, const char *opcode, const void *operand, unsigned size)
{
    g_byte_array_append(code, (const uint8_t *)opcode, (guint)strlen(opcode));
    g_byte_array_append(code, operand, size);
}

/* The harness has no place for a setup, so it runs one iteration of code that has its own loop. */
static bool build_loop(struct loop *loop, const struct opcode_probe *probe, struct error *error)
{
    g_autoptr(GByteArray) code = g_byte_array_new();
    if (probe->setup)
        g_byte_array_append(code, probe->setup->data, probe->setup->len);
    uint64_t iterations_address = (uintptr_t)&loop->iterations;
    put(code, "\x48\xbb", &iterations_address,
        sizeof iterations_address);   /* movabs $address, %rbx */
    put(code, "\x48\x8b\x1b", "", 0); /* mov (%rbx), %rbx */
    while (code->len % LOOP_ALIGNMENT)
        put(code, "\x90", "", 0);
    int32_t back = -(int32_t)probe->body->len - 8;
    g_byte_array_append(code, probe->body->data, probe->body->len);
    put(code, "\xff\xcb\x0f\x85", &back, sizeof back); /* dec %ebx; jnz back */
    return unrolled_build(&loop->code, code->data, code->len, 1, error);
}

static void run_loop(void *context, uint64_t iterations)
{
    struct loop *loop = context;
    loop->iterations = iterations;
    unrolled_run(&loop->code, 1);
}

/* The child's exit frees what this takes. */
static void work(void *context)
{
    struct shift *shift = context;
    struct loop loops[PROBES_IN_A_CHILD];
    struct timed_candidate candidates[PROBES_IN_A_CHILD];
    shift->has_failed = true;
    for (size_t i = 0; i < shift->count; i++) {
        shift->progress.task = i;
        if (!build_loop(&loops[i], shift->probes[i], &shift->error))
            return;
        run_loop(&loops[i], 2);
        candidates[i] =
            (struct timed_candidate){.run = run_loop, .context = &loops[i], .min_iterations = 8};
    }
    shift->progress.task = shift->count;
    struct stopwatch watch;
    if (!stopwatch_open(&watch, shift->quiet.core_width, &shift->error))
        return;
    watch.quiet = shift->quiet;
    double min = quiet_limit(&watch.quiet) > 0 ? 0 : SECONDS_TO_LEARN_THE_CORE;
    double max = min + shift->seconds_for_a_probe * (double)(shift->count + 1);
    campaign_run(&watch, candidates, shift->count, (struct campaign_limits){min, max, TOLERANCE});
    for (size_t i = 0; i < shift->count; i++)
        shift->results[i] = candidates[i].result;
    shift->quiet = watch.quiet;
    shift->has_failed = false;
}

static void note_reading(struct opcode_probe *probe, const struct measurement *result)
{
    probe->attempts++;
    if (probe->minds_sibling && result->quiet_samples < MIN_QUIET_SAMPLES)
        return;
    double cycles = result->cycles / probe->parts, *readings = probe->readings;
    unsigned at = probe->reading_count++;
    for (; at && readings[at - 1] > cycles; at--)
        readings[at] = readings[at - 1];
    readings[at] = cycles;
    for (unsigned low = 0; low < probe->reading_count; low++) {
        unsigned end = low + 1;
        while (end < probe->reading_count && readings[end] <= readings[low] * (1 + TOLERANCE))
            end++;
        if (end - low > 1) {
            probe->agreeing = end - low;
            probe->cycles = readings[(low + end) / 2];
            return;
        }
    }
}

/* Other processes take time from a child, which must still get a few samples of each probe. */
static void adjust_pace(struct shift *shift)
{
    double change = sqrt(SAMPLES_IN_A_READING / (double)shift->results[0].samples);
    shift->seconds_for_a_probe = CLAMP(shift->seconds_for_a_probe * change, MIN_SECONDS_FOR_A_PROBE,
                                       MAX_SECONDS_FOR_A_PROBE);
}

static bool run_shift(struct shift *shift, struct error *error)
{
    while (shift->count) {
        enum guard_outcome outcome =
            guard_run(work, shift, &shift->progress, MAX_STILL_SECONDS, error);
        if (outcome == GUARD_NOT_STARTED)
            return false;
        if (outcome == GUARD_FINISHED)
            break;
        /* After the trials there is no telling whose fault it was, so the first takes the blame. */
        size_t blamed = shift->progress.task % shift->count;
        shift->probes[blamed]->faults = true;
        shift->probes[blamed] = shift->probes[--shift->count];
        shift->has_failed = false;
    }
    if (shift->has_failed) {
        *error = shift->error;
        return false;
    }
    for (size_t i = 0; i < shift->count; i++)
        note_reading(shift->probes[i], &shift->results[i]);
    if (shift->count)
        adjust_pace(shift);
    return true;
}

/* Takes the first probes that want a reading. Returns whether any do, however often tried. */
static bool fill_shift(struct shift *shift, const GPtrArray *probes, unsigned readings,
                       unsigned max_attempts)
{
    bool is_wanted = false;
    shift->count = 0;
    for (unsigned i = 0; i < probes->len && shift->count < PROBES_IN_A_CHILD; i++) {
        struct opcode_probe *probe = probes->pdata[i];
        if (probe->faults || probe->agreeing >= readings || probe->reading_count == MAX_READINGS)
            continue;
        is_wanted = true;
        if (probe->attempts < max_attempts)
            shift->probes[shift->count++] = probe;
    }
    return is_wanted;
}

bool opcode_prober_run(struct opcode_prober *prober, unsigned readings, int64_t deadline,
                       struct error *error)
{
    struct shift *shift = guard_share(sizeof *shift, error);
    if (!shift)
        return false;
    shift->quiet = prober->quiet;
    bool works = true;
    shift->seconds_for_a_probe = prober->seconds_for_a_probe;
    unsigned max_attempts = ATTEMPTS_IN_A_ROW;
    while (works && g_get_monotonic_time() < deadline &&
           fill_shift(shift, prober->probes, readings, max_attempts)) {
        max_attempts += shift->count ? 0 : ATTEMPTS_IN_A_ROW;
        works = run_shift(shift, error);
        if (prober->tick)
            prober->tick(prober->context);
    }
    prober->quiet = shift->quiet;
    prober->seconds_for_a_probe = shift->seconds_for_a_probe;
    guard_unshare(shift, sizeof *shift);
    return works;
}
