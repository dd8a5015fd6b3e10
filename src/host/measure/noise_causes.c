#include "host/measure/noise_causes.h"

#include "base/error.h"

#include <glib.h>
#include <inttypes.h>
#include <math.h>

/* The thresholds, which docs/guide/noise.md lists. */
static const double RATE_TOLERANCE = 0.02;
static const double CLOCK_TOLERANCE = 0.03;
static const double COARSE_STEP_CYCLES = 1.5;
static const double SLOW_NOP_RATE = 0.75; /* of the best */
static const double SLOW_PROBES = 0.02;
static const double TRAPPED_CPUID_CYCLES = 500;

PRINTF_LIKE(4)
static void conclude(struct noise_cause *cause, bool is_found, double value, const char *format,
                     ...)
{
    cause->is_found = is_found;
    cause->value = value;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(cause->evidence, sizeof cause->evidence, format, arguments);
    va_end(arguments);
}

double noise_core_hz(const struct noise_facts *facts)
{
    return 1e6 * (double)histogram_quantile(&facts->core_mhz, 0.5);
}

static double cycles_per_tick(const struct noise_facts *facts)
{
    return noise_core_hz(facts) / facts->counter_hz;
}

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static void judge_rate(const struct noise_facts *facts, struct noise_cause *cause)
{
    double cycles = cycles_per_tick(facts);
    conclude(cause, fabs(cycles - 1) > RATE_TOLERANCE, cycles,
             "The counter runs at %.3f GHz and the core at %.2f GHz, so a tick is %.2f cycles.",
             facts->counter_hz / 1e9, noise_core_hz(facts) / 1e9, cycles);
}

static void judge_frequency(const struct noise_facts *facts, struct noise_cause *cause)
{
    double low = (double)histogram_quantile(&facts->core_mhz, 0.05);
    double high = (double)histogram_quantile(&facts->core_mhz, 0.95);
    double spread = high / low - 1;
    conclude(cause, spread > CLOCK_TOLERANCE, spread,
             "A chain of dependent instructions put the clock between %.2f and %.2f GHz, %.1f%% "
             "apart (5th and 95th percentiles).",
             low / 1e3, high / 1e3, 100 * spread);
}

static void judge_step(const struct noise_facts *facts, struct noise_cause *cause)
{
    double cycles = (double)facts->step * cycles_per_tick(facts);
    conclude(cause, cycles > COARSE_STEP_CYCLES, cycles,
             "The counter advances %" PRIu64 " tick%s at a time, which is %.1f cycles.",
             facts->step, plural(facts->step), cycles);
}

static void judge_interrupts(const struct noise_facts *facts, struct noise_cause *cause)
{
    const struct noise_watch *watch = &facts->watch;
    uint64_t count = watch->gaps - MIN(watch->gaps, watch->preemptions);
    conclude(cause, count > 0, (double)count / watch->seconds,
             "In %.1f s, a loop that only reads the counter stopped %" PRIu64 " time%s, %" PRIu64
             " of them with no switch of task. It lost %.1f%% of its time, and up to %.0f us at "
             "once.",
             watch->seconds, watch->gaps, plural(watch->gaps), count,
             100 * watch->lost_seconds / watch->seconds, 1e6 * watch->longest_seconds);
}

static void judge_preemption(const struct noise_facts *facts, struct noise_cause *cause)
{
    conclude(cause, facts->preemptions > 0, (double)facts->preemptions / facts->seconds,
             "The kernel gave the CPU to another task %" PRIu64 " time%s in %.2f s.",
             facts->preemptions, plural(facts->preemptions), facts->seconds);
}

static void judge_migration(const struct noise_facts *facts, struct noise_cause *cause)
{
    const struct noise_watch *watch = &facts->watch;
    conclude(cause, watch->migrations > 0, (double)watch->migrations / watch->seconds,
             "Free to use %d CPU%s for %.1f s, the thread moved %" PRIu64 " time%s.",
             watch->allowed_cpus, plural(watch->allowed_cpus), watch->seconds, watch->migrations,
             plural(watch->migrations));
}

static void judge_sibling(const struct noise_facts *facts, struct noise_cause *cause)
{
    const struct histogram *rates = &facts->nop_rate;
    double best = (double)histogram_quantile(rates, 0.99);
    double slow = SLOW_NOP_RATE * best;
    double share = (double)histogram_count(rates, 0, (uint64_t)slow) / (double)rates->total;
    conclude(cause, share >= SLOW_PROBES, share,
             "The core ran %.1f NOPs a cycle at best, and %.1f or fewer in %.1f%% of the probes.",
             best / 100, slow / 100, 100 * share);
}

static void judge_hypervisor(const struct noise_facts *facts, struct noise_cause *cause)
{
    double cycles = (double)facts->cpuid_ticks * cycles_per_tick(facts);
    conclude(cause, facts->has_hypervisor && cycles > TRAPPED_CPUID_CYCLES, cycles,
             "CPUID reports %s hypervisor, and takes at least %.0f cycles (%.2f us).",
             facts->has_hypervisor ? "a" : "no", cycles,
             1e6 * (double)facts->cpuid_ticks / facts->counter_hz);
}

static const struct suspect {
    const char *name, *title, *unit, *remedy;
    void (*judge)(const struct noise_facts *facts, struct noise_cause *cause);
    bool needs_cpuid;
} suspects[] = {
    {"counter_rate", "Ticks that are not cycles", "cycles per tick",
     "Count cycles with the PMU, or divide by the time of a chain of known latency, as `takt "
     "measure` does.",
     judge_rate, false},
    {"frequency_changes", "Frequency changes", "relative spread",
     "Turn turbo off and choose the performance governor. Where you cannot, measure the clock "
     "beside every sample.",
     judge_frequency, false},
    {"counter_step", "A coarse counter", "cycles per step",
     "Time thousands of repetitions between two readings, and divide.", judge_step, false},
    {"interrupts", "Interrupts", "per second",
     "Keep samples short and take their minimum, never their mean. Paoloni turned interrupts off, "
     "which only the kernel can; nohz_full and irqaffinity keep most of them off a CPU.",
     judge_interrupts, false},
    {"preemption", "Preemption", "per second",
     "Stop other work, or reserve a CPU with isolcpus or a cpuset.", judge_preemption, false},
    {"migration", "Migration", "per second", "Pin the thread, as with `taskset -c 1 PROGRAM`.",
     judge_migration, false},
    {"busy_sibling", "A busy sibling thread", "share of probes",
     "Keep the core's other hardware thread idle, or turn SMT off. On a shared host, interleave "
     "the candidates over many passes and take each one's minimum.",
     judge_sibling, false},
    {"hypervisor", "A hypervisor that traps CPUID", "cycles per CPUID",
     "Serialise with LFENCE, which does not leave the virtual machine.", judge_hypervisor, true},
};

G_STATIC_ASSERT(G_N_ELEMENTS(suspects) == NOISE_CAUSES_MAX);

size_t noise_find_causes(const struct noise_facts *facts,
                         struct noise_cause causes[NOISE_CAUSES_MAX])
{
    size_t count = 0;
    for (const struct suspect *each = suspects; each < suspects + NOISE_CAUSES_MAX; each++) {
        if (each->needs_cpuid && !facts->has_cpuid)
            continue;
        causes[count] = (struct noise_cause){
            .name = each->name, .title = each->title, .remedy = each->remedy, .unit = each->unit};
        each->judge(facts, &causes[count++]);
    }
    return count;
}
