/* Usage: cpu_time READING (time | split | pair) PROGRAM [ARGUMENT]...
 *
 * Runs a program once, and writes to READING, as JSON, what it and its children took from the end
 * of the first exec. The core's clock and a NOP probe are read before and after. `split` also
 * samples whether the program is in user mode or the kernel, which slows it. Pin this to a core.
 *
 * For `pair`, pin it to two. It probes both at once, and adds the elapsed time. A hypervisor moves
 * its guest's cores between dies, so it also tells whether they shared a cache before and after. */
#define _GNU_SOURCE
#include "host/measure/timer.h"

#include <err.h>
#include <linux/perf_event.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    SAMPLE_NANOSECONDS = 151000,
    RING_PAGES = 64,
    ROUNDS = 256,
    TRIES = 5,
    ROUND_TRIPS = 500,
    MAX_NEAR_NANOSECONDS = 100, /* for a line to change cores: less than memory's latency */
    MAX_WAITS = 10
};

struct probe {
    double gigahertz, cycles_per_nop;
    bool shares_cache;
};

static double nanoseconds_of(clockid_t clock)
{
    struct timespec now;
    if (clock_gettime(clock, &now) != 0)
        err(1, "cannot read a clock");
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* The least of a few tries, as an interrupt may spoil one. */
static double nanoseconds_per_round(void (*code)(void *, uint64_t), uint64_t rounds)
{
    double least = INFINITY;
    for (int i = 0; i < TRIES; i++) {
        double start = nanoseconds_of(CLOCK_MONOTONIC_RAW);
        double middle = nanoseconds_of(CLOCK_MONOTONIC_RAW);
        code(NULL, rounds);
        double overhead = fmin(middle - start, 100);
        least = fmin(least, nanoseconds_of(CLOCK_MONOTONIC_RAW) - middle - overhead);
    }
    return least / (double)rounds;
}

static struct probe probe_core(void)
{
    double add = nanoseconds_per_round(clock_chain, ROUNDS) / CLOCK_CHAIN_CYCLES;
    double link = nanoseconds_per_round(slow_chain, ROUNDS) / SLOW_CHAIN_LINKS;
    double nop = nanoseconds_per_round(width_probe, ROUNDS) / WIDTH_PROBE_NOPS;
    double gigahertz = fmax(3, round(link / add)) / link; /* a busy sibling slows the additions */
    return (struct probe){gigahertz, nop * gigahertz, true};
}

static _Alignas(128) atomic_int ball;

static void pass_ball(int from, int to)
{
    for (int expected = from; expected < to; expected += 2) {
        while (atomic_load_explicit(&ball, memory_order_acquire) != expected)
            continue;
        atomic_store_explicit(&ball, expected + 1, memory_order_release);
    }
}

static void *probe_partner(void *probe)
{
    pass_ball(1, 4 * ROUND_TRIPS);
    *(struct probe *)probe = probe_core();
    return NULL;
}

static struct probe probe_pair(void)
{
    cpu_set_t others;
    pthread_attr_t attributes;
    pthread_t partner;
    struct probe other;
    if (sched_getaffinity(0, sizeof others, &others) != 0 || CPU_COUNT(&others) != 2)
        errx(2, "`pair` needs exactly two cores");
    CPU_CLR(sched_getcpu(), &others);
    atomic_store(&ball, 0);
    if (pthread_attr_init(&attributes) != 0 ||
        pthread_attr_setaffinity_np(&attributes, sizeof others, &others) != 0 ||
        pthread_create(&partner, &attributes, probe_partner, &other) != 0)
        errx(1, "cannot start a thread on the other core");
    pass_ball(0, 2 * ROUND_TRIPS);
    double start = nanoseconds_of(CLOCK_MONOTONIC_RAW);
    pass_ball(2 * ROUND_TRIPS, 4 * ROUND_TRIPS);
    double handover = (nanoseconds_of(CLOCK_MONOTONIC_RAW) - start) / (2 * ROUND_TRIPS);
    struct probe own = probe_core();
    pthread_join(partner, NULL);
    pthread_attr_destroy(&attributes);
    return (struct probe){own.gigahertz, fmax(own.cycles_per_nop, other.cycles_per_nop),
                          handover < MAX_NEAR_NANOSECONDS};
}

/* A core that has slept may wake elsewhere. */
static struct probe await_near_pair(void)
{
    struct probe probe = probe_pair();
    for (int i = 0; i < MAX_WAITS && !probe.shares_cache; i++) {
        usleep(2000);
        probe = probe_pair();
    }
    return probe;
}

static pid_t start_and_stop_after_exec(char **command)
{
    pid_t child = fork();
    if (child == 0) {
        if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0)
            execv(command[0], command);
        err(127, "cannot run %s", command[0]);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) != child || !WIFSTOPPED(status))
        errx(1, "cannot start the program");
    return child;
}

static double cpu_nanoseconds_of(pid_t child)
{
    clockid_t clock;
    if (clock_getcpuclockid(child, &clock) != 0)
        errx(1, "cannot find the program's clock");
    return nanoseconds_of(clock);
}

static long minor_faults_of(pid_t child)
{
    char text[1024];
    snprintf(text, sizeof text, "/proc/%d/stat", child);
    FILE *file = fopen(text, "re");
    if (!file || !fgets(text, sizeof text, file))
        err(1, "cannot read the program's faults");
    fclose(file);
    const char *field = strrchr(text, ')');
    for (int skipped = 0; field && skipped < 8; skipped++)
        field = strchr(field + 1, ' ');
    return field ? strtol(field, NULL, 10) : 0;
}

/* NULL unless kernel.perf_event_paranoid is at most 1, or the user is privileged. */
static const struct perf_event_mmap_page *start_sampling(pid_t child)
{
    struct perf_event_attr event = {
        .size = sizeof event,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = SAMPLE_NANOSECONDS,
        .inherit = 1,
    };
    int file = (int)syscall(SYS_perf_event_open, &event, child, sched_getcpu(), -1, 0);
    size_t size = (RING_PAGES + 1) * (size_t)getpagesize();
    void *ring =
        file < 0 ? MAP_FAILED : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    return ring == MAP_FAILED ? NULL : ring;
}

/* The ring's tail never moves, so it does not wrap. */
static int count_samples(const struct perf_event_mmap_page *ring, int mode)
{
    int count = 0;
    for (uint64_t at = 0; ring && at < ring->data_head;) {
        const struct perf_event_header *record =
            (const void *)((const char *)ring + ring->data_offset + at);
        count += record->type == PERF_RECORD_SAMPLE &&
                 (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == mode;
        at += record->size;
    }
    return count;
}

static double nanoseconds_in(struct timeval time)
{
    return (double)time.tv_sec * 1e9 + (double)time.tv_usec * 1e3;
}

int main(int argc, char **argv)
{
    FILE *reading = argc > 3 ? fopen(argv[1], "we") : NULL;
    if (!reading)
        errx(2, "the arguments are a file to write, `time`, `split` or `pair`, and a command");
    pid_t child = start_and_stop_after_exec(&argv[3]);
    const struct perf_event_mmap_page *ring =
        strcmp(argv[2], "split") == 0 ? start_sampling(child) : NULL;
    bool is_pair = strcmp(argv[2], "pair") == 0;
    struct probe first = is_pair ? await_near_pair() : probe_core();
    if (!first.shares_cache) {
        kill(child, SIGKILL);
        return fputs("{\"shares_cache\": false}\n", reading) < 0 || fclose(reading) != 0;
    }
    double exec_nanoseconds = cpu_nanoseconds_of(child);
    long exec_faults = minor_faults_of(child);
    int status;
    struct rusage usage;
    double start = nanoseconds_of(CLOCK_MONOTONIC_RAW);
    if (ptrace(PTRACE_DETACH, child, NULL, NULL) != 0 || wait4(child, &status, 0, &usage) != child)
        err(1, "lost the program");
    double elapsed = nanoseconds_of(CLOCK_MONOTONIC_RAW) - start;
    struct probe last = is_pair ? probe_pair() : probe_core();
    fprintf(reading, "{\"shares_cache\": %s, ", last.shares_cache ? "true" : "false");
    if (is_pair)
        fprintf(reading, "\"elapsed\": %.0f, ", elapsed);
    fprintf(reading,
            "\"nanoseconds\": %.0f, \"page_faults\": %ld, \"gigahertz\": %.4f, "
            "\"cycles_per_nop\": [%.5f, %.5f], \"user_samples\": %d, \"kernel_samples\": %d}\n",
            nanoseconds_in(usage.ru_utime) + nanoseconds_in(usage.ru_stime) - exec_nanoseconds,
            usage.ru_minflt - exec_faults, (first.gigahertz + last.gigahertz) / 2,
            first.cycles_per_nop, last.cycles_per_nop, count_samples(ring, PERF_RECORD_MISC_USER),
            count_samples(ring, PERF_RECORD_MISC_KERNEL));
    return fclose(reading) != 0 || status != 0;
}
