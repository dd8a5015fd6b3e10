#include "tools/suite/spawn.h"

#include <glib.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

struct bond {
    pid_t parent;
    int signal;
};

static void bind_to_parent(void *context)
{
    const struct bond *bond = context;
    prctl(PR_SET_PDEATHSIG, bond->signal);
    if (getppid() != bond->parent)
        _exit(1);
}

pid_t spawn_start(const struct spawn *spawn, struct error *error)
{
    (void)signal(SIGCHLD, SIG_DFL); /* if it is ignored, exit statuses are lost */
    struct bond bond = {getpid(), spawn->parting_signal};
    g_autoptr(GError) failure = NULL;
    GPid child;
    if (g_spawn_async_with_fds(spawn->directory, (char **)spawn->words, NULL,
                               G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, bind_to_parent,
                               &bond, &child, spawn->input, spawn->output, spawn->errors, &failure))
        return child;
    error_set(error, "%s", failure->message);
    return -1;
}

int spawn_and_wait(const struct spawn *spawn, struct error *error)
{
    pid_t child = spawn_start(spawn, error);
    if (child < 0)
        return -1;
    int status = 0;
    (void)TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}
