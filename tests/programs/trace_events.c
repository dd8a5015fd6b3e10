/* Stores to a marked address 1000 times, does what its first argument names, and if it is still
 * there stores 1000 times more. */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    THREADS_AT_ONCE = 20,
    PAGE = 4096
};

static volatile int *marked;
static char **operands;

static void require(int condition)
{
    if (!condition)
        _exit(99);
}

static void *mark(void *unused)
{
    for (int i = 0; i < 1000; i++)
        *marked = i;
    return unused;
}

static void run_threads(void)
{
    pthread_t threads[THREADS_AT_ONCE];
    for (int round = 0; round < 5; round++) {
        for (int i = 0; i < THREADS_AT_ONCE; i++)
            require(pthread_create(&threads[i], NULL, mark, NULL) == 0);
        for (int i = 0; i < THREADS_AT_ONCE; i++)
            pthread_join(threads[i], NULL);
    }
}

static void crash(void)
{
    void (*nowhere)(void) = (void (*)(void))marked; /* not executable */
    nowhere();
}

static void close_all(void)
{
    for (int descriptor = 0; descriptor < 1024; descriptor++)
        close(descriptor);
    run_threads();
}

static void run_child(void)
{
    pid_t child = fork();
    if (child == 0) {
        run_threads();
        _exit(5);
    }
    int status = 0;
    require(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 5);
}

static void replace(void)
{
    execv(operands[0], operands);
}

/* Each comes to lie where the one before it was. */
static void load_libraries(void)
{
    for (char **path = operands; *path; path++) {
        void *library = dlopen(*path, RTLD_NOW);
        require(library && unlink(*path) == 0);
        int (*answer)(void) = (int (*)(void))dlsym(library, "answer");
        require(answer() == 42);
        dlclose(library);
    }
}

/* Leaves a grandchild in a session of its own, and prints its process id. */
static void leave_descendant(void)
{
    if (fork() == 0) {
        setsid();
        pid_t grandchild = fork();
        if (grandchild == 0)
            sleep(20);
        else
            dprintf(STDOUT_FILENO, "%d\n", grandchild);
        _exit(0);
    }
    wait(NULL);
}

static void leave_descendant_and_crash(void)
{
    leave_descendant();
    crash();
}

static void have_parent_stopped(void)
{
    leave_descendant();
    pid_t parent = getppid();
    if (fork() == 0)
        _exit(kill(parent, SIGTERM));
    sleep(20);
}

static void print_surroundings(void)
{
    int open_count = 0;
    for (int descriptor = 0; descriptor < 1024; descriptor++)
        open_count += fcntl(descriptor, F_GETFD) >= 0;
    struct sigaction hang_up;
    sigset_t mask;
    sigaction(SIGHUP, NULL, &hang_up);
    sigprocmask(SIG_BLOCK, NULL, &mask);
    printf("%s %d %d %d %d %s\n", operands[-2], open_count, hang_up.sa_handler == SIG_IGN,
           sigismember(&mask, SIGCHLD), sigismember(&mask, SIGINT), getenv("QEMU_VERSION"));
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*happen)(void);
    } events[] = {
        {"threads", run_threads},
        {"crash", crash},
        {"close", close_all},
        {"fork", run_child},
        {"exec", replace},
        {"load", load_libraries},
        {"leave-crash", leave_descendant_and_crash},
        {"leave-stop", have_parent_stopped},
        {"surroundings", print_surroundings},
    };
    require(argc >= 2);
    operands = argv + 2;
    marked = mmap((void *)0x70000000, PAGE, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    mark(NULL);
    for (size_t i = 0; i < sizeof events / sizeof *events; i++)
        if (strcmp(argv[1], events[i].name) == 0)
            events[i].happen();
    mark(NULL);
    return 0;
}
