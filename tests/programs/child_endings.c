/* Usage: child_endings WHO HOW NUMBER. Starts a process that ends in a given way, and exits with 0
 * having never read its status.
 *   WHO: child, grandchild, orphan or unreaped (SIGCHLD is ignored)
 *   HOW: exit, raise, fault, killed (by its parent, at once), thread (exits from a second one)
 *        or exec (killed by its parent while it starts another program) */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static int number, ready[2];

static void *leave(void *unused)
{
    _exit(number);
    return unused;
}

static void end(const char *how)
{
    pthread_t thread;
    if (strcmp(how, "exit") == 0)
        _exit(number);
    if (strcmp(how, "raise") == 0)
        raise(number);
    if (strcmp(how, "fault") == 0)
        *(volatile int *)(long)number = 0;
    if (strcmp(how, "thread") == 0)
        pthread_create(&thread, NULL, leave, NULL);
    if (strcmp(how, "exec") == 0 && write(ready[1], "", 1) == 1)
        execl("/proc/self/exe", "child_endings", NULL);
    for (;;)
        pause();
}

int main(int argc, char **argv)
{
    if (argc == 1)
        return (int)sleep(20);
    if (pipe(ready) != 0)
        return 1;
    const char *who = argv[1], *how = argv[2];
    number = (int)strtol(argv[argc - 1], NULL, 10);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    if (strcmp(who, "unreaped") == 0)
        signal(SIGCHLD, SIG_IGN);
    if (strcmp(who, "grandchild") == 0 && fork() != 0)
        return wait(NULL) < 0;
    pid_t parent = getpid(), child = fork();
    if (child == 0) {
        while (strcmp(who, "orphan") == 0 && getppid() == parent)
            usleep(1000);
        end(how);
    }
    char byte;
    if (strcmp(how, "killed") == 0 || (strcmp(how, "exec") == 0 && read(ready[0], &byte, 1) == 1))
        kill(child, number);
    if (strcmp(who, "orphan") != 0)
        wait(NULL);
    return 0;
}
