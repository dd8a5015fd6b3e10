/* What follows a signal or a failed allocation uses no heap, no stdio and no lock. */
#include "cli/fatal.h"

#include "base/memory_limit.h"
#include "base/temporary.h"
#include "cli/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_CHILDREN = 1024,
    CHILDREN_WAIT_MILLISECONDS = 2000,
    FIRST_SPARE_DESCRIPTOR = 200, /* above those that a user names, as in /dev/fd/63 */
    THREAD_STACK_BYTES = 8 << 20,
};

struct children {
    pid_t pids[MAX_CHILDREN];
    size_t count;
};

static pid_t own_pid;
static int messages = STDERR_FILENO;
static int failure_status = STATUS_ERROR;
static bool is_quiet;
static void (*reporter)(const struct error *);
static const char *_Atomic watched_path;
static ino_t watched_inode;
static char children_path[64];
static struct children inherited; /* from before the exec, such as a process substitution */
static char memory_advice[256];

static void list_children(struct children *children)
{
    children->count = 0;
    int descriptor = open(children_path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    char digit;
    for (pid_t pid = 0; children->count < MAX_CHILDREN && read(descriptor, &digit, 1) == 1;) {
        if (digit == ' ')
            children->pids[children->count++] = pid;
        pid = digit == ' ' ? 0 : 10 * pid + (digit - '0');
    }
    close(descriptor);
}

static bool is_inherited(pid_t pid)
{
    for (size_t i = 0; i < inherited.count; i++)
        if (inherited.pids[i] == pid)
            return true;
    return false;
}

/* A compiler needs a moment to remove temporary files of its own. Signal 0 only waits. */
static void stop_children(int number)
{
    static struct children children;
    list_children(&children);
    for (size_t i = 0; i < children.count; i++)
        if (!is_inherited(children.pids[i]))
            kill(children.pids[i], number);
    int left = CHILDREN_WAIT_MILLISECONDS;
    for (size_t i = 0; i < children.count; i++)
        while (!is_inherited(children.pids[i]) && waitpid(children.pids[i], NULL, WNOHANG) == 0 &&
               left-- > 0)
            nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

static ino_t inode_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? status.st_ino : 0;
}

static void print(const struct error *error)
{
    static char text[sizeof *error + 32];
    char *end = stpcpy(stpcpy(text, isatty(messages) ? "\ntakt: " : "takt: "), error->message);
    if (error->advice[0])
        end = stpcpy(stpcpy(end, "\n      "), error->advice);
    *end++ = '\n';
    if (write(messages, text, (size_t)(end - text)) < 0)
        return;
}

/* Only the first thread to get here returns. */
static void clean_up(int for_children)
{
    static atomic_flag is_ending = ATOMIC_FLAG_INIT;
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, NULL);
    while (atomic_flag_test_and_set(&is_ending))
        pause();
    stop_children(for_children);
    temporary_remove_all();
}

static void tell(const char *cause, const char *detail, const char *advice)
{
    static struct error error;
    char *end = stpcpy(stpcpy(error.message, cause), detail);
    const char *path = watched_path;
    if (path && inode_of(path) == watched_inode)
        stpcpy(end, "; no profile was saved");
    stpcpy(error.advice, advice);
    (reporter ? reporter : print)(&error);
}

void fatal_out_of_memory(void)
{
    if (getpid() == own_pid) {
        clean_up(SIGTERM);
        tell("out of memory", "", memory_advice);
    }
    _exit(failure_status);
}

static _Noreturn void die_of(int number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    (void)signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    (void)raise(number);
    _exit(STATUS_SIGNALLED + number);
}

static void on_request_to_stop(int number, siginfo_t *info, void *context)
{
    (void)context;
    if (getpid() != own_pid)
        die_of(number);
    /* The main thread writes all files, so it must stand still. */
    if (gettid() != own_pid) {
        tgkill(own_pid, own_pid, number);
        return;
    }
    /* A key signals the children too. And the shell, which ends its script only if takt dies. */
    bool is_from_key = number == SIGINT && info->si_code == SI_KERNEL;
    clean_up(is_from_key ? 0 : number);
    if (!is_quiet)
        tell("interrupted by SIG", sigabbrev_np(number), "");
    if (is_from_key)
        die_of(number);
    _exit(STATUS_SIGNALLED + number);
}

static bool has_room_for(size_t bytes)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory != MAP_FAILED)
        munmap(memory, bytes);
    return memory != MAP_FAILED;
}

/* A stack that cannot grow is a fault, and libraries abort when a mapping fails. */
static void on_crash(int number)
{
    if (getpid() == own_pid) {
        if ((number == SIGABRT && errno == ENOMEM) || !has_room_for(THREAD_STACK_BYTES))
            fatal_out_of_memory();
        clean_up(SIGTERM);
    }
    die_of(number);
}

/* As when the reader of `takt snippet | head -1` has gone. */
static void on_quiet_ending(int number)
{
    if (getpid() == own_pid)
        clean_up(SIGTERM);
    die_of(number);
}

/* GLib gives up with g_error() on a large allocation, or a thread whose stack does not fit. */
static void on_glib_error(const char *domain, GLogLevelFlags level, const char *message,
                          void *context)
{
    (void)domain, (void)level, (void)context;
    size_t stack = 0;
    pthread_attr_t attributes;
    if (pthread_getattr_default_np(&attributes) == 0)
        pthread_attr_getstacksize(&attributes, &stack);
    if (strstr(message, "failed to allocate") || strstr(message, "out of memory") ||
        !has_room_for(stack + THREAD_STACK_BYTES))
        fatal_out_of_memory();
    char cause[256];
    g_strlcpy(cause, message, sizeof cause);
    if (getpid() == own_pid) {
        clean_up(SIGTERM);
        tell("cannot go on: ", cause, "");
    }
    _exit(failure_status);
}

/* What nohup ignores stays ignored, and what a sanitizer handles stays its own. */
static void take(int number, struct sigaction action)
{
    struct sigaction former;
    sigfillset(&action.sa_mask);
    if (sigaction(number, NULL, &former) == 0 && former.sa_handler == SIG_DFL)
        sigaction(number, &action, NULL);
}

static void catch_signals(void)
{
    static char spare_stack[64 << 10];
    stack_t former;
    if (sigaltstack(NULL, &former) == 0 && former.ss_flags & SS_DISABLE)
        sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);
    struct sigaction stop = {.sa_sigaction = on_request_to_stop,
                             .sa_flags = SA_SIGINFO | SA_RESTART};
    struct sigaction crash = {.sa_handler = on_crash, .sa_flags = SA_ONSTACK};
    struct sigaction quiet = {.sa_handler = on_quiet_ending};
    take(SIGINT, stop);
    take(SIGTERM, stop);
    take(SIGHUP, stop);
    take(SIGSEGV, crash);
    take(SIGABRT, crash);
    take(SIGPIPE, quiet);
    take(SIGQUIT, quiet);
}

void fatal_install(void)
{
    own_pid = getpid();
    snprintf(children_path, sizeof children_path, "/proc/self/task/%d/children", own_pid);
    list_children(&inherited);
    memory_limit_advise(memory_advice, sizeof memory_advice);
    /* `measure` closes stderr to the program that it counts. */
    int copy = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, FIRST_SPARE_DESCRIPTOR);
    messages = copy >= 0 || errno == EBADF ? copy : STDERR_FILENO;
    catch_signals();
    GLogLevelFlags levels = G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL;
    g_log_set_handler("GLib", levels, on_glib_error, NULL);
    g_log_set_handler(NULL, levels, on_glib_error, NULL);
}

void fatal_set_status(int status)
{
    failure_status = status;
}

void fatal_watch_profile(const char *path)
{
    watched_inode = inode_of(path);
    watched_path = path;
}

void fatal_set_reporter(void (*report)(const struct error *error))
{
    reporter = report;
}

void fatal_keep_interruption_quiet(void)
{
    is_quiet = true;
}
