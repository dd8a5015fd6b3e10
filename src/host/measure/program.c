#include "host/measure/program.h"

#include "host/measure/counter.h"
#include "host/measure/launch.h"
#include "host/measure/region_timer.h"
#include "host/measure/timer.h"

#include <errno.h>
#include <glib.h>
#include <math.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MIN_RUNS = 3,
    MIN_QUIET_RUNS = 5,
    MICROSECONDS_BETWEEN_READINGS = 2000,
    QUOTED_BYTES = 300,
};

/* A run counts as quiet if the probes during it were, at the mean, within this of quiet. */
static const double QUIET_RUN_MARGIN = 1.08;

/* A stop's cost is known only roughly, so they may take this share of a stable region's time. */
static const double MAX_STOPPED = 0.05;

struct runner {
    struct stopwatch *watch;
    const struct timed_program *program;
    struct launch launch;
    int counter; /* -1 without one */
    GArray *samples;
    double user_seconds, system_seconds; /* of all runs */
    uint64_t page_faults;
    bool includes_exec;
    struct region_timer *timer; /* NULL without a region, to which the rest belongs */
    struct region_run survey;
    double min_stop_seconds; /* of a run */
    bool entries_vary;
};

static char **environment_without_avx512(void)
{
    char **environment = g_get_environ();
#ifdef __x86_64__
    /* The user's own settings come last, and so prevail. */
    g_autofree char *tunables =
        g_strjoin(":", "glibc.cpu.hwcaps=-AVX512F,-AVX512VL,-AVX512BW,-AVX512DQ,-AVX512CD",
                  g_getenv("GLIBC_TUNABLES"), NULL);
    environment = g_environ_setenv(environment, "GLIBC_TUNABLES", tunables, true);
#endif
    return environment;
}

static bool rewind_files(const struct runner *runner, struct error *error)
{
    int messages = runner->launch.messages;
    lseek(runner->launch.input, runner->program->input_start, SEEK_SET);
    return (ftruncate(messages, 0) == 0 && lseek(messages, 0, SEEK_SET) == 0) ||
           error_set(error, "cannot keep the program's messages: %s", g_strerror(errno));
}

static bool explain_failure(const struct runner *runner, int status, struct error *error)
{
    const char *name = runner->program->arguments[0];
    unsigned run = runner->samples->len + 1;
    if (WIFSIGNALED(status))
        error_set(error, "%s was killed by signal %d (%s) in run %u, so it is not measured", name,
                  WTERMSIG(status), g_strsignal(WTERMSIG(status)), run);
    else
        error_set(error, "%s failed with status %d in run %u, so it is not measured", name,
                  WEXITSTATUS(status), run);
    char tail[QUOTED_BYTES + 1] = {0};
    off_t size = lseek(runner->launch.messages, 0, SEEK_END);
    if (pread(runner->launch.messages, tail, QUOTED_BYTES, MAX(0, size - QUOTED_BYTES)) <= 0)
        return false;
    const char *line = strrchr(g_strchomp(tail), '\n');
    return error_advise(error, "its last words: %s", line ? line + 1 : tail);
}

/* Sums of readings of the core, which takt wakes up to take while the program runs there. */
struct readings {
    double count, cycles_per_tick, cycles_per_nop;
};

static void add_reading(struct stopwatch *watch, struct readings *readings)
{
    struct core_state first = stopwatch_read_core(watch), second = stopwatch_read_core(watch);
    double cycles_per_nop = fmin(first.units_per_nop, second.units_per_nop) /
                            fmin(first.units_per_cycle, second.units_per_cycle);
    quiet_learn(&watch->quiet, cycles_per_nop);
    readings->count++;
    readings->cycles_per_tick += 1 / fmin(first.ticks_per_cycle, second.ticks_per_cycle);
    readings->cycles_per_nop += cycles_per_nop;
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / G_USEC_PER_SEC;
}

static double hertz_of(const struct readings *readings)
{
    return readings->cycles_per_tick / readings->count * timer_ticks_per_second();
}

static void add_sample(struct runner *runner, const struct readings *readings, double cycles)
{
    struct sample sample = {
        .cycles = cycles,
        .cycle_nanoseconds = 1e9 / hertz_of(readings),
        .cycles_per_nop = readings->cycles_per_nop / readings->count,
    };
    g_array_append_val(runner->samples, sample);
}

static bool run_traced(struct runner *runner, struct readings *readings, struct region_run *run,
                       struct error *error)
{
    pid_t child = 0;
    int status = 0;
    if (!rewind_files(runner, error) || !launch_traced(&runner->launch, &child, error))
        return false;
    region_timer_start(runner->timer, child);
    do
        add_reading(runner->watch, readings);
    while (!region_timer_serve(runner->timer, MICROSECONDS_BETWEEN_READINGS, &status));
    bool is_timed = region_timer_finish(runner->timer, run, error);
    if (status != 0 && !region_timer_is_overrun(runner->timer))
        return explain_failure(runner, status, error);
    return is_timed;
}

static bool run_region_once(struct runner *runner, struct error *error)
{
    struct readings readings = {0};
    struct region_run run = {0};
    if (!runner->survey.entries &&
        !run_traced(runner, &(struct readings){0}, &runner->survey, error))
        return false;
    if (!run_traced(runner, &readings, &run, error))
        return false;
    add_sample(runner, &readings, run.seconds * hertz_of(&readings));
    runner->min_stop_seconds = fmin(runner->min_stop_seconds, run.stop_seconds);
    runner->page_faults = MIN(runner->page_faults, run.page_faults);
    runner->entries_vary |= run.entries != runner->survey.entries;
    return true;
}

static struct counter_reading read_counter(const struct runner *runner)
{
    return runner->counter < 0 ? (struct counter_reading){0} : counter_read(runner->counter);
}

/* Of the run that has just ended. If the counter missed any of it, returns 0 and starts afresh with
 * the timer, whose samples are not comparable with the earlier ones. */
static uint64_t cycles_counted(struct runner *runner, struct counter_reading before)
{
    /* The watch's own counter shows a stop that the kernel's times do not. */
    stopwatch_read_core(runner->watch);
    uint64_t cycles = counter_elapsed(before, counter_read(runner->counter));
    if (cycles && runner->watch->counter >= 0)
        return cycles;
    close(runner->counter);
    runner->counter = -1;
    stopwatch_drop_counter(runner->watch);
    g_array_set_size(runner->samples, 0);
    runner->user_seconds = runner->system_seconds = 0;
    return 0;
}

static bool run_once(struct runner *runner, struct error *error)
{
    struct readings readings = {0};
    struct counter_reading before = read_counter(runner);
    struct launched child;
    pid_t ended;
    int status;
    struct rusage usage;
    add_reading(runner->watch, &readings);
    if (!rewind_files(runner, error) || !launch_held(&runner->launch, &child, error))
        return false;
    if (child.is_held)
        before = read_counter(runner);
    launch_release(&child);
    do {
        g_usleep(MICROSECONDS_BETWEEN_READINGS);
        add_reading(runner->watch, &readings);
    } while ((ended = wait4(child.id, &status, WNOHANG, &usage)) == 0);
    if (ended < 0)
        return error_set(error, "cannot wait for the program: %s", g_strerror(errno));
    if (status != 0)
        return explain_failure(runner, status, error);

    double user = seconds_of(usage.ru_utime), system = seconds_of(usage.ru_stime);
    uint64_t counted = runner->counter < 0 ? 0 : cycles_counted(runner, before);
    double seconds = fmax(0, user + system - child.seconds);
    add_sample(runner, &readings, counted ? (double)counted : seconds * hertz_of(&readings));
    uint64_t page_faults = (uint64_t)(usage.ru_minflt + usage.ru_majflt) - child.page_faults;
    runner->page_faults = MIN(runner->page_faults, page_faults);
    runner->includes_exec |= !child.is_held;
    runner->user_seconds += user;
    runner->system_seconds += fmax(0, system - child.seconds);
    return true;
}

/* The kernel knows a run's time exactly, but splits it between user and system by sampling. So
 * the runs are compared by their sums, and the split is that of all runs together. */
static struct program_times summarise(const struct runner *runner, double tolerance)
{
    GArray *samples = runner->samples;
    struct sample_rules rules = {quiet_limit(&runner->watch->quiet) * QUIET_RUN_MARGIN,
                                 MIN_QUIET_RUNS, tolerance};
    struct measurement all = samples_summarise((struct sample *)samples->data, samples->len, rules);
    double seconds = runner->user_seconds + runner->system_seconds;
    double system_share = seconds > 0 ? runner->system_seconds / seconds : 0;
    double stop_cycles = runner->timer ? runner->min_stop_seconds * 1e9 / all.cycle_nanoseconds : 0;
    if (stop_cycles > all.cycles * MAX_STOPPED) {
        all.doubt = INSTABILITY_STOPS;
        all.low = fmax(0, all.low - stop_cycles);
        all.high += stop_cycles;
    }
    return (struct program_times){.total = all,
                                  .system_share = runner->timer ? NAN : system_share,
                                  .page_faults = runner->page_faults,
                                  .includes_exec = runner->includes_exec,
                                  .entries = runner->survey.entries,
                                  .unclosed = runner->survey.unclosed,
                                  .entries_vary = runner->entries_vary};
}

static bool run_until_stable(struct runner *runner, struct campaign_limits limits,
                             struct program_times *times, struct error *error)
{
    int64_t start_time = g_get_monotonic_time();
    while (runner->timer ? run_region_once(runner, error) : run_once(runner, error)) {
        double elapsed = (double)(g_get_monotonic_time() - start_time) / G_USEC_PER_SEC;
        *times = summarise(runner, limits.tolerance);
        bool may_settle = times->total.doubt && times->total.doubt != INSTABILITY_STOPS;
        if (runner->samples->len >= MIN_RUNS &&
            elapsed >= (may_settle ? limits.max_seconds : limits.min_seconds))
            return true;
        pin_next(&runner->watch->pin);
    }
    return false;
}

static bool run_region_until_stable(struct runner *runner, struct campaign_limits limits,
                                    struct program_times *times, struct error *error)
{
    sigset_t children;
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    sigprocmask(SIG_BLOCK, &children, NULL);
    runner->timer = region_timer_new(runner->program->region);
    runner->min_stop_seconds = INFINITY;
    bool is_done = run_until_stable(runner, limits, times, error);
    region_timer_free(runner->timer);
    sigprocmask(SIG_SETMASK, &runner->launch.mask, NULL);
    return is_done;
}

bool program_measure(struct stopwatch *watch, const struct timed_program *program,
                     struct campaign_limits limits, struct program_times *times,
                     struct error *error)
{
    int messages = memfd_create("stderr", MFD_CLOEXEC);
    if (messages < 0)
        return error_set(error, "cannot keep the program's messages: %s", g_strerror(errno));
    g_auto(GStrv) environment =
        program->hides_avx512 ? environment_without_avx512() : g_get_environ();
    struct runner runner = {.watch = watch,
                            .program = program,
                            .launch = {.path = program->path,
                                       .arguments = program->arguments,
                                       .environment = environment,
                                       .input = program->input,
                                       .messages = messages},
                            .page_faults = UINT64_MAX};
    sigprocmask(SIG_BLOCK, NULL, &runner.launch.mask);
    runner.counter = watch->counter < 0 || program->region ? -1 : counter_open(COUNTER_PROGRAMS);
    if (runner.counter < 0 && !program->region)
        stopwatch_drop_counter(watch);
    runner.samples = g_array_new(false, false, sizeof(struct sample));
    bool is_done = program->region ? run_region_until_stable(&runner, limits, times, error)
                                   : run_until_stable(&runner, limits, times, error);
    g_array_unref(runner.samples);
    if (runner.counter >= 0)
        close(runner.counter);
    close(messages);
    return is_done;
}
