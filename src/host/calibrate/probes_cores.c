/* What happens between cores. These are timed in C, as the model's simulator has one thread. */
#include "host/calibrate/partner.h"
#include "host/calibrate/probe.h"
#include "host/calibrate/walks.h"

#include <glib.h>
#include <linux/futex.h>
#include <math.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    APART = 128, /* some prefetchers fetch lines in pairs */
    EXCHANGES = 4000,
    ADDITIONS = 20000,
    WAKES = 24,
    NANOSECONDS_ASLEEP = 30000,
    STREAM_BYTES = 16 << 20,
    MAX_STREAMS = 32,
    STREAM_ROUNDS = 5,
};

static double now(void)
{
    return partner_nanoseconds(CLOCK_MONOTONIC);
}

static struct shared {
    _Alignas(APART) atomic_uint word;
    _Alignas(APART) double woken_at, wake_call, asleep, latency; /* the last three are sums */
} shared;

static double cycles_beside(struct lab *lab, double (*read)(void *), void *(*serve)(void *))
{
    return lab->known->clock_ghz *
           partner_median(lab, (struct duet){read, serve, &shared, sizeof shared});
}

static void exchange_from(struct shared *state, unsigned first)
{
    for (unsigned number = first; number < EXCHANGES; number += 2)
        for (unsigned expected = number;
             !atomic_compare_exchange_weak(&state->word, &expected, number + 1);)
            expected = number;
}

static void *exchange_odd(void *state)
{
    exchange_from(state, 1);
    return NULL;
}

static double time_exchanges(void *state)
{
    double start = now();
    exchange_from(state, 0);
    return (now() - start) / EXCHANGES;
}

static double read_latency(struct lab *lab, size_t parameter G_GNUC_UNUSED)
{
    return cycles_beside(lab, time_exchanges, exchange_odd);
}

static void *add_up(void *context)
{
    struct shared *state = context;
    while (atomic_fetch_add(&state->word, 1) < ADDITIONS)
        continue;
    return NULL;
}

static double time_additions(void *state)
{
    double start = now();
    add_up(state);
    return (now() - start) / ADDITIONS;
}

static double read_addition(struct lab *lab, size_t parameter G_GNUC_UNUSED)
{
    return cycles_beside(lab, time_additions, add_up);
}

/* The line is on its way for `latency`, and then serves one core's atomics for the hold. */
static void coherence(struct lab *lab)
{
    double latency = lab_fact(lab, PARAMETER_coherence_latency, read_latency);
    lab_report(lab, PARAMETER_coherence_latency, latency);
    double contended = lab_fact(lab, PARAMETER_coherence_hold, read_addition);
    double alone = lab->known->atomic_latency;
    if (contended > alone)
        lab_report(lab, PARAMETER_coherence_hold, latency * alone / (contended - alone));
}

const struct probe probe_coherence = {
    .name = "coherence",
    .method = "two cores that share a cache take turns to exchange a word, and race to add to one",
    .run = coherence,
    .targets = {{PARAMETER_coherence_latency, 20, 1000, 0.1},
                {PARAMETER_coherence_hold, 0, 1000, 0.2}},
    .is_shared = true,
    .needs_two_cores = true,
};

/* The word counts up: it is odd from a wake-up until the sleeper has taken its readings. */
static void *sleep_often(void *context)
{
    struct shared *state = context;
    for (unsigned round = 0; round < WAKES; round++) {
        double start = partner_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
        double overhead = partner_nanoseconds(CLOCK_THREAD_CPUTIME_ID) - start;
        while (atomic_load(&state->word) == 2 * round)
            syscall(SYS_futex, &state->word, FUTEX_WAIT_PRIVATE, 2 * round, NULL);
        state->latency += now() - state->woken_at;
        state->asleep += partner_nanoseconds(CLOCK_THREAD_CPUTIME_ID) - start - 2 * overhead;
        atomic_fetch_add(&state->word, 1);
    }
    return NULL;
}

static void wake_often(struct shared *state)
{
    for (unsigned round = 0; round < WAKES; round++) {
        for (double start = now(); now() < start + NANOSECONDS_ASLEEP;)
            continue;
        double start = state->woken_at = now();
        atomic_fetch_add(&state->word, 1);
        syscall(SYS_futex, &state->word, FUTEX_WAKE_PRIVATE, 1);
        state->wake_call += now() - start;
        while (atomic_load(&state->word) % 2)
            continue;
    }
}

static double time_waker(void *state)
{
    wake_often(state);
    return ((struct shared *)state)->wake_call / WAKES;
}

static double time_sleeper(void *state)
{
    wake_often(state);
    return ((struct shared *)state)->asleep / WAKES;
}

static double time_wake_up(void *state)
{
    wake_often(state);
    return ((struct shared *)state)->latency / WAKES;
}

static double read_waking(struct lab *lab, size_t parameter)
{
    return cycles_beside(lab,
                         parameter == PARAMETER_wake_cycles   ? time_waker
                         : parameter == PARAMETER_idle_cycles ? time_sleeper
                                                              : time_wake_up,
                         sleep_often);
}

static void waking(struct lab *lab)
{
    for (const struct target *target = probe_waking.targets; target->max > 0; target++)
        lab_report(lab, target->parameter, lab_fact(lab, target->parameter, read_waking));
}

const struct probe probe_waking = {
    .name = "waking",
    .method = "a futex that wakes a thread whose core has been idle for 30 microseconds",
    .run = waking,
    .targets = {{PARAMETER_wake_cycles, 100, 1e6, 0.2},
                {PARAMETER_idle_cycles, 100, 1e6, 0.2},
                {PARAMETER_wake_latency, 100, 1e7, 0.2}},
    .is_shared = true,
    .needs_two_cores = true,
};

struct stream {
    const volatile uint8_t *memory;
    atomic_uint *waiting; /* the threads that have yet to come */
    double start, end;
};

static void *read_stream(void *context)
{
    struct stream *stream = context;
    for (atomic_fetch_sub(stream->waiting, 1); atomic_load(stream->waiting);)
        continue;
    stream->start = now();
    for (size_t at = 0; at < STREAM_BYTES; at += LINE)
        (void)stream->memory[at];
    stream->end = now();
    return NULL;
}

static double bytes_per_nanosecond(struct lab *lab, uint8_t *memory, unsigned count)
{
    static atomic_uint waiting;
    static struct stream streams[MAX_STREAMS];
    pthread_t threads[MAX_STREAMS];
    walk_flush(lab, (struct lines){memory, (size_t)count * STREAM_BYTES / LINE, LINE});
    atomic_store(&waiting, count);
    for (unsigned i = 0; i < count; i++)
        streams[i] = (struct stream){memory + (size_t)i * STREAM_BYTES, &waiting, 0, 0};
    for (int cpu = 0, i = 1; i < (int)count; cpu++) {
        if (CPU_ISSET(cpu, &lab->watch.pin.cores) && cpu != lab->watch.pin.cpu) {
            threads[i] = partner_start_on(lab, cpu, read_stream, &streams[i]);
            i++;
        }
    }
    read_stream(&streams[0]);
    double start = streams[0].start, end = streams[0].end;
    for (unsigned i = 1; i < count; i++) {
        pthread_join(threads[i], NULL);
        start = fmin(start, streams[i].start);
        end = fmax(end, streams[i].end);
    }
    return (double)count * STREAM_BYTES / (end - start);
}

static double read_bandwidth(struct lab *lab, size_t parameter G_GNUC_UNUSED)
{
    unsigned count = MIN(CPU_COUNT(&lab->watch.pin.cores), MAX_STREAMS);
    uint8_t *memory = walk_memory(lab, (size_t)count * STREAM_BYTES, HUGE_PAGES);
    memset(memory, 1, (size_t)count * STREAM_BYTES); /* or all pages are the one of zeros */
    double rates[STREAM_ROUNDS];
    for (size_t i = 0; i < STREAM_ROUNDS; i++)
        rates[i] = bytes_per_nanosecond(lab, memory, count);
    return median_of(rates, STREAM_ROUNDS) / lab->known->clock_ghz;
}

static void bandwidth(struct lab *lab)
{
    lab_report(lab, PARAMETER_shared_memory_bytes_per_cycle,
               lab_fact(lab, PARAMETER_shared_memory_bytes_per_cycle, read_bandwidth));
}

const struct probe probe_bandwidth = {
    .name = "bandwidth",
    .method = "a stream of flushed lines on each core that takt may use, up to 32",
    .run = bandwidth,
    .targets = {{PARAMETER_shared_memory_bytes_per_cycle, 0.5, 1000, 0.1}},
    .is_shared = true,
    .needs_two_cores = true,
};
