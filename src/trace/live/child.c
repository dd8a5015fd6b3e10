#include "trace/live/child.h"

#include "trace/live/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

struct child {
    pid_t pid;
    GArray *strangers; /* the children that takt had before */
    int was_subreaper;
    bool has_ended;
};

struct process_status {
    char state; /* 0 if there is no such process */
    pid_t parent;
};

static struct process_status status_of(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/stat", pid);
    g_autofree char *stat = NULL;
    /* pid (name) state parent ... */
    const char *name_end = g_file_get_contents(path, &stat, NULL, NULL) ? strrchr(stat, ')') : NULL;
    if (!name_end)
        return (struct process_status){0};
    return (struct process_status){name_end[strlen(") ")],
                                   (pid_t)strtol(name_end + strlen(") S"), NULL, 10)};
}

bool process_is_gone(pid_t pid)
{
    /* While another thread execs, the first is a zombie for a moment. */
    g_autofree char *path = g_strdup_printf("/proc/%d/task", pid);
    struct stat tasks;
    const nlink_t links_of_one_task = 3;
    return stat(path, &tasks) != 0 ||
           (tasks.st_nlink <= links_of_one_task && status_of(pid).state == 'Z');
}

static GArray *list_children(void)
{
    GArray *children = g_array_new(false, false, sizeof(pid_t));
    siginfo_t info;
    if (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) != 0)
        return children;
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
    for (const char *name; processes && (name = g_dir_read_name(processes));) {
        pid_t pid = (pid_t)strtol(name, NULL, 10);
        if (pid > 0 && status_of(pid).parent == getpid())
            g_array_append_val(children, pid);
    }
    return children;
}

static bool is_stranger(const struct child *child, pid_t pid)
{
    for (unsigned i = 0; i < child->strangers->len; i++)
        if (g_array_index(child->strangers, pid_t, i) == pid)
            return true;
    return false;
}

static void connect_streams(const struct child_command *command)
{
    /* Copied first, as one stream's source may be another's place. */
    int copies[3];
    for (int i = 0; i < 3; i++)
        copies[i] = command->streams[i] == i ? i : fcntl(command->streams[i], F_DUPFD_CLOEXEC, 3);
    for (int i = 0; i < 3; i++) {
        dup2(copies[i], i);
        if (command->streams[i] > STDERR_FILENO)
            fcntl(command->streams[i], F_SETFD, FD_CLOEXEC);
    }
    if (command->inherited >= 0)
        fcntl(command->inherited, F_SETFD, 0);
}

static void reset_signals(void)
{
    for (int number = 1; number < NSIG; number++)
        if (number != SIGHUP)
            sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
}

static _Noreturn void become(const struct child_command *command, pid_t parent)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() == parent) {
        connect_streams(command);
        signals_restore();
        if (command->resets_signals)
            reset_signals();
        execve(command->arguments[0], command->arguments, command->environment);
        const char *cause = strerrordesc_np(errno);
        if (write(STDERR_FILENO, cause, strlen(cause)) < 0)
            _exit(EXIT_FAILURE);
    }
    _exit(EXIT_FAILURE);
}

struct child *child_start(const struct child_command *command, struct error *error)
{
    struct child *child = g_new0(struct child, 1);
    child->strangers = list_children();
    prctl(PR_GET_CHILD_SUBREAPER, &child->was_subreaper);
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    /* Until it has restored them, the child would lose a signal to takt's handlers. */
    sigset_t all;
    sigset_t former;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &former);
    pid_t parent = getpid();
    child->pid = fork();
    if (child->pid == 0)
        become(command, parent);
    int cause = errno;
    pthread_sigmask(SIG_SETMASK, &former, NULL);

    if (child->pid > 0)
        return child;
    child_free(child);
    error_set(error, "cannot start %s: %s", command->arguments[0], strerror(cause));
    return NULL;
}

void child_free(struct child *child)
{
    prctl(PR_SET_CHILD_SUBREAPER, child->was_subreaper);
    g_array_unref(child->strangers);
    g_free(child);
}

pid_t child_pid(const struct child *child)
{
    return child->pid;
}

static void reap_orphans(const struct child *child)
{
    for (;;) {
        siginfo_t info = {0};
        waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT);
        if (info.si_pid == 0 || (info.si_pid == child->pid && !child->has_ended) ||
            is_stranger(child, info.si_pid))
            return;
        waitpid(info.si_pid, NULL, 0);
    }
}

bool child_has_ended(struct child *child, int *status)
{
    if (!child->has_ended)
        child->has_ended = waitpid(child->pid, status, WNOHANG) == child->pid;
    reap_orphans(child);
    return child->has_ended;
}

bool child_has_descendants(const struct child *child)
{
    siginfo_t info;
    if (!child->strangers->len)
        return waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
    g_autoptr(GArray) children = list_children();
    for (unsigned i = 0; i < children->len; i++)
        if (!is_stranger(child, g_array_index(children, pid_t, i)))
            return true;
    return false;
}

void child_kill_all(struct child *child)
{
    /* The death of each generation makes the next one takt's. */
    for (bool found = true; found;) {
        found = false;
        g_autoptr(GArray) children = list_children();
        for (unsigned i = 0; i < children->len; i++) {
            pid_t pid = g_array_index(children, pid_t, i);
            if (!is_stranger(child, pid) && kill(pid, SIGKILL) == 0) {
                waitpid(pid, NULL, 0);
                found = true;
            }
        }
    }
}
