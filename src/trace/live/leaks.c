#include "trace/live/leaks.h"

#include "base/texts.h"

static const char *const leak_causes[LEAK_KINDS] = {
    [LEAK_COUNTER] = "ran rdtsc or its like, which reads the host's counter",
    [LEAK_PROCESS_ID] = "asked for a process ID",
    [LEAK_TIMER] = "set a timer that runs in real time",
    [LEAK_MACHINE_FILE] = "opened a file in /proc or /sys",
    [LEAK_NETWORK] = "connected a socket",
    [LEAK_REAL_PATH] = "resolved the real path of its directory",
    [LEAK_ALIAS_PARENT] = "missed a file above its directory's alias; try TAKT_KEEP_ENV=PWD",
    [LEAK_LONG_LISTING] = "listed a directory that is too long to be sorted",
    [LEAK_LISTING_SEEK] = "called seekdir, which goes to the wrong entry in a sorted directory",
    [LEAK_ARCHITECTURE] = "has the real clock, random bytes and listings on this architecture",
    [LEAK_OUTSIDE_WAIT] = "had a thread wait for something outside its process",
};

static void warn_of_leaks(GPtrArray *warnings, uint32_t leaks)
{
    if (leaks >> LEAK_ARCHITECTURE & 1)
        leaks = 1U << LEAK_ARCHITECTURE;
    for (unsigned leak = 0; leak < LEAK_KINDS; leak++)
        if (leaks >> leak & 1 && leak_causes[leak])
            texts_add(warnings, "despite --hermetic, the totals may vary: the program %s",
                      leak_causes[leak]);
}

/* The first of `leaks` that a shared origin does not make equal; or NULL. */
static const char *name_unshared(uint32_t leaks)
{
    if (leaks >> LEAK_ARCHITECTURE & 1 && leaks & (1U << LEAK_CLOCK | 1U << LEAK_RANDOM))
        return "used the clock or random bytes, which are real on this architecture";
    for (unsigned leak = 0; leak < LEAK_KINDS; leak++)
        if (leaks_vary(leaks & 1U << leak) && leak_causes[leak])
            return leak_causes[leak];
    if (leaks >> LEAK_CHANGING_FILE & 1)
        return leak_causes[LEAK_MACHINE_FILE];
    if (leaks >> LEAK_FREE_THREADS & 1)
        return "ran threads that did not take turns";
    return leaks >> LEAK_ADDRESSES & 1 ? "got random addresses from the kernel" : NULL;
}

void leaks_review(struct trace_source *source, bool is_hermetic)
{
    const struct process_tree *process_tree = source->process_tree;
    if (is_hermetic)
        warn_of_leaks(source->warnings, source->result.leaks);
    else
        source->unshared = name_unshared(source->result.leaks);
    if (!source->unshared && process_tree->processes->len > 1)
        source->unshared = "started processes";
}
