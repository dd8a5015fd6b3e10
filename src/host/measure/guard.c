#include "host/measure/guard.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MICROSECONDS_BETWEEN_LOOKS = 5000
};

void *guard_share(size_t size, struct error *error)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory != MAP_FAILED)
        return memory;
    error_set(error, "cannot map shared memory: %s", g_strerror(errno));
    return NULL;
}

void guard_unshare(void *memory, size_t size)
{
    munmap(memory, size);
}

static void isolate(pid_t parent)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(1);
    prctl(PR_SET_DUMPABLE, 0);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    int nothing = open("/dev/null", O_RDWR);
    for (int stream = STDIN_FILENO; nothing >= 0 && stream <= STDERR_FILENO; stream++)
        dup2(nothing, stream);
}

static void explain(int status, struct error *error)
{
    int number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (!number) {
        error_set(error, "it ended the process, with status %d", WEXITSTATUS(status));
    } else if (number == SIGILL) {
        error_set(error, "it has an instruction that this processor lacks or forbids (SIGILL)");
        error_advise(error, "`takt snippet --cpu CPU` estimates code for other processors");
    } else if (number == SIGFPE) {
        error_set(error, "it crashed: a division by zero, or one that overflows (SIGFPE)");
        error_advise(error, "give its operands values with --var or --setup");
    } else if (number == SIGSEGV || number == SIGBUS) {
        error_set(error,
                  "it crashed: a bad address, or an instruction for the kernel alone (SIG%s)",
                  sigabbrev_np(number));
        error_advise(error, "it runs many times in a row: keep its pointers and indexes in range");
    } else {
        error_set(error, "it crashed with signal %d (%s)", number, g_strsignal(number));
    }
}

enum guard_outcome guard_run(void (*work)(void *context), void *context, struct progress *progress,
                             unsigned max_still_seconds, struct error *error)
{
    progress->is_finished = false;
    pid_t parent = getpid(), child = fork();
    if (child < 0) {
        error_set(error, "cannot start a process: %s", g_strerror(errno));
        return GUARD_NOT_STARTED;
    }
    if (child == 0) {
        isolate(parent);
        work(context);
        progress->is_finished = true;
        _exit(0);
    }
    int status = 0;
    unsigned beats = progress->beats;
    int64_t still = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        int64_t before = g_get_monotonic_time();
        g_usleep(MICROSECONDS_BETWEEN_LOOKS);
        /* A longer sleep means that takt was suspended, and the child with it. */
        int64_t slept = MIN(g_get_monotonic_time() - before, G_USEC_PER_SEC);
        still = beats == progress->beats ? still + slept : 0;
        beats = progress->beats;
        if (still >= (int64_t)max_still_seconds * G_USEC_PER_SEC) {
            kill(child, SIGKILL);
            waitpid(child, NULL, 0);
            error_set(error, "it did not end, and was stopped after %u s", max_still_seconds);
            return GUARD_STOPPED;
        }
    }
    if (progress->is_finished)
        return GUARD_FINISHED;
    explain(status, error);
    return GUARD_STOPPED;
}
