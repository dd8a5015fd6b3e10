/* Child processes run two at a time, not one after the other. */
#include "two_cores.h"

static pid_t start_job(int job)
{
    cpu_set_t core = core_of(job);
    pid_t child = fork();
    if (child == 0) {
        KEEP(scramble(job + 1, 2000000));
        _exit(0);
    }
    CHECK(child > 0 && sched_setaffinity(child, sizeof core, &core) == 0);
    return child;
}

static void before(void)
{
    for (int job = 0; job < 6; job++)
        wait_for(start_job(job));
}

static void after(void)
{
    for (int job = 0; job < 6; job += 2) {
        pid_t first = start_job(job), second = start_job(job + 1);
        wait_for(first);
        wait_for(second);
    }
}
