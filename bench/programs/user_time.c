/* Usage: user_time READINGS [PROGRAM [ARGUMENT]...]
 *
 * Finds a program's time in user mode, with no PMU. The kernel's cpu-clock event samples it, far
 * more finely than the scheduler's tick does. This process shares its core, and wakes often to read
 * the core's clock and a NOP probe. Each waking writes a line to READINGS: the program's user
 * samples so far, nanoseconds per cycle, and cycles per NOP. Without a program, it times a chain of
 * KNOWN_CYCLES, which tells how much of a sampling period the interrupts leave to the program. */
#define _GNU_SOURCE
#include "host/measure/timer.h"

#include <err.h>
#include <linux/perf_event.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    SAMPLE_NANOSECONDS = 200000,
    SLEEP_NANOSECONDS = 1000000,
    RING_PAGES = 1, /* it is never read: its head counts the samples */
    ROUNDS = 64,
    KNOWN_CYCLES = 96000000,
};

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static double ticks_of(void (*probe)(void *, uint64_t))
{
    probe(NULL, 2);
    uint64_t start = timer_read(), middle = timer_read();
    probe(NULL, ROUNDS);
    return (double)(timer_read() - middle) - (double)(middle - start);
}

static double link_latency(void)
{
    double adds = INFINITY, links = INFINITY;
    for (int i = 0; i < 200; i++) {
        adds = fmin(adds, ticks_of(clock_chain) / CLOCK_CHAIN_CYCLES);
        links = fmin(links, ticks_of(slow_chain) / SLOW_CHAIN_LINKS);
    }
    return fmax(3, round(links / adds)); /* a busy sibling slows the additions */
}

static double tick_nanoseconds(void)
{
    double start = seconds_now();
    uint64_t ticks = timer_read();
    slow_chain(NULL, 20000);
    return (seconds_now() - start) * 1e9 / (double)(timer_read() - ticks);
}

/* The child waits until `gate` is closed. */
static pid_t start(char **command, double latency, int *gate)
{
    int ends[2];
    pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child < 0)
        err(1, "cannot start the program");
    close(ends[child == 0]);
    *gate = ends[1];
    if (child > 0)
        return child;
    char byte;
    if (read(ends[0], &byte, 1) != 0 || close(ends[0]) != 0)
        _exit(1);
    if (command[0]) {
        execv(command[0], command);
        err(127, "cannot run %s", command[0]);
    }
    slow_chain(NULL, (uint64_t)(KNOWN_CYCLES / latency / SLOW_CHAIN_LINKS));
    _exit(0);
}

static struct perf_event_mmap_page *sample_user_mode(pid_t child)
{
    struct perf_event_attr event = {
        .size = sizeof event,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = SAMPLE_NANOSECONDS,
        .exclude_kernel = 1,
        .inherit = 1,
    };
    int file = (int)syscall(SYS_perf_event_open, &event, child, sched_getcpu(), -1, 0);
    size_t size = (RING_PAGES + 1) * (size_t)getpagesize();
    void *ring = file < 0 ? MAP_FAILED : mmap(NULL, size, PROT_READ, MAP_SHARED, file, 0);
    if (ring == MAP_FAILED)
        err(1, "cannot sample the program (kernel.perf_event_paranoid must be at most 2)");
    return ring;
}

int main(int argc, char **argv)
{
    FILE *readings = argc > 1 ? fopen(argv[1], "we") : NULL;
    if (!readings)
        errx(2, "the first argument must be a file to write");
    double latency = link_latency(), tick = tick_nanoseconds();
    int gate, status;
    pid_t child = start(&argv[2], latency, &gate), ended = 0;
    const volatile struct perf_event_mmap_page *ring = sample_user_mode(child);
    close(gate);
    for (;;) {
        double nop = ticks_of(width_probe) / (ROUNDS * WIDTH_PROBE_NOPS);
        double cycle = ticks_of(slow_chain) / (ROUNDS * SLOW_CHAIN_LINKS * latency);
        fprintf(readings, "%llu %.5f %.5f\n", ring->data_head / sizeof(struct perf_event_header),
                cycle * tick, nop / cycle);
        if (ended)
            break;
        nanosleep(&(struct timespec){.tv_nsec = SLEEP_NANOSECONDS}, NULL);
        ended = waitpid(child, &status, WNOHANG);
    }
    return fclose(readings) != 0 || ended != child || status != 0;
}
