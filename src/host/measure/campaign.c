#include "host/measure/campaign.h"

#include "host/measure/timer.h"

#include <glib.h>
#include <math.h>

enum {
    BATCHES = 4, /* in a sample */
    BATCH_STEPS = 2000,
    MIN_QUIET = 16,
    MIN_ITERATIONS_TO_CANCEL = 8,
};

/* Short enough to fit between interrupts, and in a sibling thread's pauses. */
static const double BATCH_SECONDS = 10e-6;
/* Over longer than this, several batches would not share a frequency. */
static const double LONG_BATCH_SECONDS = 250e-6;
static const double SLOW_SECONDS = 0.1;
static const double SECONDS_ON_A_CORE = 0.02;
static const uint64_t MAX_ITERATIONS = UINT64_C(1) << 24;

struct entry {
    struct timed_candidate *candidate;
    uint64_t iterations;
    int batches;
    double min_fixed; /* cycles */
    GArray *samples;
    bool is_settled;
};

static double now(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

static double time_batch(struct stopwatch *watch, const struct timed_candidate *candidate,
                         uint64_t iterations)
{
    return stopwatch_time(watch, candidate->run, candidate->context, iterations);
}

/* The first try pays for page faults. Very slow code gets no other. */
static double try_batch(struct stopwatch *watch, const struct timed_candidate *candidate,
                        uint64_t iterations)
{
    double duration = time_batch(watch, candidate, iterations);
    for (int i = 0; i < 2 && duration < SLOW_SECONDS * watch->units_per_second; i++)
        duration = fmin(duration, time_batch(watch, candidate, iterations));
    return duration;
}

static void size_batches(struct stopwatch *watch, struct entry *entry)
{
    const struct timed_candidate *candidate = entry->candidate;
    double usual = fmax(BATCH_SECONDS * watch->units_per_second, BATCH_STEPS * watch->step);
    double wanted = usual, duration;
    if (candidate->has_setup) {
        /* The iterations must outweigh the setup, or its noise would be theirs. */
        double one = try_batch(watch, candidate, 1), two = try_batch(watch, candidate, 2);
        double setup = fmin(one, 2 * one - two);
        wanted = fmax(usual, fmin(10 * setup, 2 * setup + SLOW_SECONDS * watch->units_per_second));
    }
    for (entry->iterations = MAX(1U + candidate->has_setup, candidate->min_iterations);;) {
        duration = try_batch(watch, candidate, entry->iterations);
        if (duration >= wanted || entry->iterations >= MAX_ITERATIONS)
            break;
        entry->iterations =
            (uint64_t)ceil((double)entry->iterations * fmin(1.1 * wanted / duration, 16));
    }
    bool is_long = duration > fmax(LONG_BATCH_SECONDS * watch->units_per_second, 4 * usual);
    entry->batches = is_long ? 1 : BATCHES;
}

/* Fails if the counter stopped meanwhile, as it may then have missed a part of a batch. */
static bool try_sample(struct stopwatch *watch, struct entry *entry)
{
    const struct timed_candidate *candidate = entry->candidate;
    int counter = watch->counter;
    if (candidate->warm)
        candidate->warm(candidate->context);
    /* A batch of one iteration has the same fixed cost, so it cancels that of the full batch. */
    bool cancels = candidate->has_setup || entry->iterations >= MIN_ITERATIONS_TO_CANCEL;
    double full = INFINITY, fixed = cancels ? INFINITY : watch->overhead, nop = INFINITY;
    struct core_state before = stopwatch_read_core(watch), best = before;
    for (int i = 0; i < entry->batches; i++) {
        if (cancels)
            fixed = fmin(fixed, time_batch(watch, candidate, 1));
        full = fmin(full, time_batch(watch, candidate, entry->iterations));
        if (cancels)
            fixed = fmin(fixed, time_batch(watch, candidate, 1));
        struct core_state after = stopwatch_read_core(watch);
        nop = fmin(nop, fmax(before.units_per_nop, after.units_per_nop));
        if (after.ticks_per_cycle < best.ticks_per_cycle)
            best = after;
        before = after;
    }
    if (watch->counter != counter)
        return false;
    fixed /= best.units_per_cycle;
    /* One try at a long setup may be far too slow, which would make the iterations seem fast. */
    if (entry->batches == 1)
        fixed = entry->min_fixed = fmin(entry->min_fixed, fixed);
    struct sample sample = {
        .cycles =
            fmax(0, full / best.units_per_cycle - fixed) / (double)(entry->iterations - cancels),
        .cycle_nanoseconds = 1e9 * best.ticks_per_cycle / timer_ticks_per_second(),
        .cycles_per_nop = nop / best.units_per_cycle,
    };
    g_array_append_val(entry->samples, sample);
    if (entry->batches == BATCHES)
        quiet_learn(&watch->quiet, sample.cycles_per_nop);
    return true;
}

struct schedule {
    double next_move, next_long_turn;
};

/* Long entries sit out a third of the time, so that they do not starve the short ones. */
static void take_turns(struct stopwatch *watch, struct entry *entries, size_t count,
                       struct schedule *schedule)
{
    double start = now();
    bool is_long_turn = start >= schedule->next_long_turn;
    for (struct entry *entry = entries; entry < entries + count; entry++) {
        if (entry->is_settled || (entry->batches == 1 && !is_long_turn))
            continue;
        if (!try_sample(watch, entry))
            try_sample(watch, entry);
        if (now() > schedule->next_move) {
            pin_next(&watch->pin);
            schedule->next_move = now() + SECONDS_ON_A_CORE;
        }
    }
    if (is_long_turn)
        schedule->next_long_turn = now() + (now() - start) / 2;
}

/* A settled entry is judged again, as its samples may since have turned out not to be quiet. */
static bool judge(const struct stopwatch *watch, struct entry *entries, size_t count,
                  double tolerance)
{
    struct sample_rules rules = {quiet_limit(&watch->quiet), MIN_QUIET, tolerance};
    bool are_settled = true;
    for (struct entry *entry = entries; entry < entries + count; entry++) {
        entry->candidate->result =
            samples_summarise((struct sample *)entry->samples->data, entry->samples->len, rules);
        entry->is_settled = entry->candidate->result.doubt == INSTABILITY_NONE;
        are_settled &= entry->is_settled;
    }
    return are_settled;
}

void campaign_run(struct stopwatch *watch, struct timed_candidate *candidates, size_t count,
                  struct campaign_limits limits)
{
    /* The watch learns from this one too, so it does even if all others are slow. */
    struct timed_candidate idle = {.run = slow_chain};
    struct entry *entries = g_new0(struct entry, count + 1);
    double start = now(), next_judgement = limits.min_seconds;
    struct schedule schedule = {.next_move = start + SECONDS_ON_A_CORE};
    for (size_t i = 0; i <= count; i++) {
        entries[i].candidate = i < count ? &candidates[i] : &idle;
        entries[i].min_fixed = INFINITY;
        entries[i].samples = g_array_new(false, false, sizeof(struct sample));
        size_batches(watch, &entries[i]);
    }
    for (unsigned pass = 1;; pass++) {
        take_turns(watch, entries, count + 1, &schedule);
        double elapsed = now() - start;
        bool is_late = elapsed >= limits.max_seconds;
        if (!is_late && (elapsed < next_judgement || pass < MIN_QUIET))
            continue;
        if (judge(watch, entries, count, limits.tolerance) || is_late)
            break;
        next_judgement = 1.2 * (now() - start);
    }
    for (size_t i = 0; i <= count; i++)
        g_array_unref(entries[i].samples);
    g_free(entries);
}
