#include "tools/doctor/doctor.h"

#include "host/measure/counter.h"
#include "host/measure/stopwatch.h"
#include "host/measure/timer.h"

#include <math.h>
#include <unistd.h>

enum {
    TRIES = 5,
    NAP_MICROSECONDS = 10000,
};

#define MAX_DRIFT 0.02
#define SLOWEST_GHZ 0.2
#define FASTEST_GHZ 8.0

/* Across a sleep, in which a counter of core cycles would stop. The least of several, as the thread
 * may be preempted between two readings. */
static double drift_from_kernel(double ticks_per_second)
{
    double min = INFINITY;
    for (int i = 0; i < TRIES && min > MAX_DRIFT; i++) {
        int64_t start = g_get_monotonic_time();
        uint64_t first = timer_read();
        g_usleep(NAP_MICROSECONDS);
        double seconds = (double)(timer_read() - first) / ticks_per_second;
        min = fmin(min, fabs(seconds * 1e6 / (double)(g_get_monotonic_time() - start) - 1));
    }
    return min;
}

static bool counter_opens(void)
{
    int counter = counter_open(COUNTER_THREAD);
    if (counter >= 0)
        close(counter);
    return counter >= 0;
}

void doctor_check_timer(GArray *checks)
{
    struct stopwatch watch;
    struct error error;
    if (!stopwatch_open(&watch, 0, &error)) {
        check_add(checks, NULL, "timer", CHECK_WARNING, "%s, so `takt measure` will not work",
                  error.message);
        return;
    }
    double rate = timer_ticks_per_second();
    double drift = drift_from_kernel(rate), ghz = timer_cycles_per_tick() * rate / 1e9;
    /* A counter that did not come back after the sleep is dropped here. */
    stopwatch_read_core(&watch);
    bool counts = watch.counter >= 0;
    stopwatch_close(&watch);
    bool opens = counts || counter_opens();
    if (drift <= MAX_DRIFT && ghz >= SLOWEST_GHZ && ghz <= FASTEST_GHZ) {
        check_add(checks, NULL, "timer", opens && !counts ? CHECK_WARNING : CHECK_OK,
                  "%s keeps time; the core runs at %.1f GHz; %s", timer_name, ghz,
                  counts  ? "perf counts its cycles"
                  : opens ? "perf's cycle counter does not keep counting, so the timer is used"
                          : "no cycle counter");
        return;
    }
    struct check *check = check_add(
        checks, NULL, "timer", CHECK_WARNING,
        "%s is %.1f%% off the kernel's clock, and gives a core of %.1f GHz: doubt `takt measure`",
        timer_name, drift * 100, ghz);
    if (!opens)
        g_strlcpy(check->remedy, "sudo sysctl kernel.perf_event_paranoid=2", sizeof check->remedy);
}
