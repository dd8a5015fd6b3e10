/* Makes the run hermetic, and records that with what the program still took from outside. */
#include "run/session/analysis.h"

#include "profile/hermetic.h"
#include "trace/format/hermetic.h"
#include "trace/qemu/hermetic.h"

#include <sys/resource.h>

struct hermetic_analysis {
    char **environment;
    uint32_t leaks;
};

static const char *const leak_causes[LEAK_KINDS] = {
    [LEAK_COUNTER] = "ran rdtsc or its like, which reads the host's counter",
    [LEAK_PROCESS_ID] = "asked for a process ID",
    [LEAK_TIMER] = "set a timer, which runs in real time",
    [LEAK_MACHINE_FILE] = "opened a file in /proc or /sys",
    [LEAK_NETWORK] = "connected a socket",
    [LEAK_REAL_PATH] = "resolved the real path of its directory",
    [LEAK_ALIAS_PARENT] = "missed a file above its directory's alias; try TAKT_KEEP_ENV=PWD",
    [LEAK_LONG_LISTING] = "listed a directory that is too long to be sorted",
    [LEAK_LISTING_SEEK] = "called seekdir, which goes to the wrong entry in a sorted directory",
    [LEAK_ARCHITECTURE] = "has the real clock, random bytes and listings on this architecture",
};

static bool check_descriptors(struct error *error)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0 || files.rlim_cur > HERMETIC_PROGRAM_DESCRIPTOR)
        return true;
    error_set(error, "--hermetic needs descriptor %d, which is past the limit on open files",
              HERMETIC_PROGRAM_DESCRIPTOR);
    return error_advise(error, "raise it with: ulimit -n 1024");
}

static bool start(struct analysis_run *run, void **state, struct error *error)
{
    run->tracing.origin = run->options->origin;
    if (!run->options->is_hermetic)
        return true;
    if (!check_descriptors(error))
        return false;
    struct hermetic_analysis *analysis = *state = g_new0(struct hermetic_analysis, 1);
    run->tracing.environment = analysis->environment = hermetic_environment();
    run->tracing.hermetic_leaks = &analysis->leaks;
    return true;
}

void analysis_hermetic_warn(GPtrArray *warnings, uint32_t leaks)
{
    if (leaks >> LEAK_ARCHITECTURE & 1)
        leaks = 1U << LEAK_ARCHITECTURE;
    for (unsigned leak = 0; leak < LEAK_KINDS; leak++)
        if (leaks >> leak & 1 && leak_causes[leak])
            g_ptr_array_add(warnings, g_strdup_printf("despite --hermetic, the totals may vary: "
                                                      "the program %s",
                                                      leak_causes[leak]));
}

const char *analysis_hermetic_unshared(uint32_t leaks)
{
    if (leaks >> LEAK_ARCHITECTURE & 1 && leaks & (1U << LEAK_CLOCK | 1U << LEAK_RANDOM))
        return "used the clock or random bytes, which are real on this architecture";
    for (unsigned leak = 0; leak < LEAK_KINDS; leak++)
        if (leaks_vary(leaks & 1U << leak) && leak_causes[leak])
            return leak_causes[leak];
    if (leaks >> LEAK_CHANGING_FILE & 1)
        return leak_causes[LEAK_MACHINE_FILE];
    return leaks >> LEAK_ADDRESSES & 1 ? "got random addresses from this QEMU" : NULL;
}

static void finish(void *state, const struct aggregation *aggregation, GPtrArray *warnings)
{
    (void)aggregation;
    analysis_hermetic_warn(warnings, ((const struct hermetic_analysis *)state)->leaks);
}

static void write_table(void *state, const struct aggregation *aggregation, struct draft *draft)
{
    (void)aggregation;
    const struct hermetic_analysis *analysis = state;
    hermetic_write(draft, analysis->environment);
}

static void free_analysis(void *state)
{
    struct hermetic_analysis *analysis = state;
    g_strfreev(analysis->environment);
    g_free(analysis);
}

const struct analysis analysis_hermetic = {
    .start = start, .finish = finish, .write = write_table, .free = free_analysis};
