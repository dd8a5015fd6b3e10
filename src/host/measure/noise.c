#include "host/measure/noise.h"

#include "host/measure/timer.h"

#include <glib.h>
#include <math.h>
#include <sys/resource.h>

static const double WATCH_SECONDS = 0.5;
static const double PILOT_SECONDS = 0.2;
/* A quarter of the 20 s that are promised, as the machine may get busier after the pilot. */
static const double BUDGET_SECONDS = 5;
static const double GAP_SECONDS = 1e-6;

enum {
    BATCH = 1024, /* samples between two updates of the statistics */
    WARM_UP = 2,
    FEWEST_SAMPLES = 2,
    PAOLONI_SAMPLES = 100000,
    FEWEST_PROBES = 200,
};

static double seconds_in(uint64_t ticks)
{
    return (double)ticks / timer_ticks_per_second();
}

static double seconds_now(void)
{
    return 1e-6 * (double)g_get_monotonic_time();
}

static uint64_t preemptions_so_far(void)
{
    struct rusage usage;
    return getrusage(RUSAGE_THREAD, &usage) == 0 ? usage.ru_nivcsw : 0;
}

/* Where reading the counter is itself slow, as when it traps, a gap must be longer to count. */
static uint64_t shortest_gap(void)
{
    uint64_t reading = UINT64_MAX;
    for (int i = 0; i < 100; i++) {
        uint64_t start = timer_read();
        uint64_t ticks = timer_read() - start;
        reading = MIN(reading, ticks);
    }
    uint64_t ticks = (uint64_t)(GAP_SECONDS * timer_ticks_per_second());
    return ticks + 4 * (reading + timer_step());
}

static struct noise_watch watch_counter(void)
{
    struct noise_watch watch = {0};
    uint64_t gap = shortest_gap(), lost = 0, longest = 0;
    uint64_t preemptions = preemptions_so_far();
    int cpu = sched_getcpu();
    uint64_t start = timer_read(), last = start;
    uint64_t end = start + (uint64_t)(WATCH_SECONDS * timer_ticks_per_second());
    while (last < end) {
        uint64_t now = timer_read();
        if (now > last + gap) {
            watch.gaps++;
            lost += now - last;
            longest = MAX(longest, now - last);
            int current = sched_getcpu();
            watch.migrations += current != cpu;
            cpu = current;
            now = timer_read(); /* or a slow sched_getcpu would make the next gap */
        }
        last = now;
    }
    watch.preemptions = preemptions_so_far() - preemptions;
    watch.seconds = seconds_in(last - start);
    watch.lost_seconds = seconds_in(lost);
    watch.longest_seconds = seconds_in(longest);
    return watch;
}

/* Each figure is the best of a few tries, so that an interrupt does not pass for a slow core. */
static void probe_core(struct noise_facts *facts)
{
    enum {
        TRIES = 3,
        ITERATIONS = 500
    };
    double cycles_per_tick = timer_cycles_per_tick();
    uint64_t best = UINT64_MAX;
    for (int i = 0; i < TRIES; i++) {
        uint64_t start = timer_read();
        width_probe(NULL, ITERATIONS);
        uint64_t ticks = timer_read() - start;
        best = MIN(best, ticks);
    }
    double cycles = fmax(1, (double)best * cycles_per_tick);
    histogram_add(&facts->core_mhz, llround(cycles_per_tick * facts->counter_hz / 1e6));
    histogram_add(&facts->nop_rate, llround(100.0 * ITERATIONS * WIDTH_PROBE_NOPS / cycles));
}

static void take_ensembles(struct noise_series *series, unsigned samples)
{
    uint64_t batch[BATCH];
    for (size_t method = 0; method < noise_method_count; method++) {
        noise_methods[method].sample(batch, WARM_UP);
        for (unsigned taken = 0; taken < samples; taken += BATCH) {
            size_t count = MIN(BATCH, samples - taken);
            noise_methods[method].sample(batch, count);
            noise_series_add(&series[method], batch, count);
        }
        noise_series_close(&series[method]);
    }
}

unsigned noise_default_samples(unsigned ensembles, double seconds_per_sample)
{
    double samples = BUDGET_SECONDS / ensembles / seconds_per_sample - WARM_UP;
    return (unsigned)CLAMP(samples, FEWEST_SAMPLES, PAOLONI_SAMPLES);
}

/* By the clock on the wall, so that the plan allows for the machine's load. */
static void plan(struct noise *noise)
{
    enum {
        SAMPLES = 64
    };
    g_autofree struct noise_series *scratch = g_new0(struct noise_series, NOISE_METHODS_MAX);
    double start = seconds_now(), taken = 0;
    do {
        take_ensembles(scratch, SAMPLES);
        taken += SAMPLES + WARM_UP;
    } while (seconds_now() - start < PILOT_SECONDS);
    double sample_seconds = (seconds_now() - start) / taken;

    /* These also give the causes enough evidence when there are few ensembles. */
    start = seconds_now();
    for (int i = 0; i < FEWEST_PROBES; i++)
        probe_core(&noise->facts);
    double probe_seconds = (seconds_now() - start) / FEWEST_PROBES;

    if (noise->samples == 0)
        noise->samples = noise_default_samples(noise->ensembles_wanted, sample_seconds);
    noise->expected_seconds =
        noise->ensembles_wanted * ((noise->samples + WARM_UP) * sample_seconds + probe_seconds);
}

struct noise *noise_start(unsigned ensembles, unsigned samples, struct error *error)
{
    if (!noise_methods_check(error))
        return NULL;
    g_autofree struct noise *noise = g_new0(struct noise, 1);
    noise->ensembles_wanted = ensembles;
    noise->samples = samples;
    struct noise_facts *facts = &noise->facts;
    facts->counter_hz = timer_ticks_per_second();
    facts->step = timer_step();
    facts->has_hypervisor = noise_has_hypervisor();
    facts->watch = watch_counter();
    if (!pin_start(&noise->pin, error))
        return NULL;
    facts->watch.allowed_cpus = CPU_COUNT(&noise->pin.allowed);
    plan(noise);
    return g_steal_pointer(&noise);
}

void noise_take_turn(struct noise *noise)
{
    uint64_t start = timer_read(), preemptions = preemptions_so_far();
    take_ensembles(noise->series, noise->samples);
    probe_core(&noise->facts);
    noise->ensembles++;
    noise->facts.preemptions += preemptions_so_far() - preemptions;
    noise->facts.seconds += seconds_in(timer_read() - start);
}

void noise_finish(struct noise *noise)
{
    pin_end(&noise->pin);
    for (size_t method = 0; method < noise_method_count; method++) {
        if (!noise_methods[method].times_cpuid)
            continue;
        uint64_t with = noise->series[method].min, without = noise->series[0].min;
        noise->facts.has_cpuid = true;
        noise->facts.cpuid_ticks = with - MIN(with, without);
    }
    noise->cause_count = noise_find_causes(&noise->facts, noise->causes);
}
