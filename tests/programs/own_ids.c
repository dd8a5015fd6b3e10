/* Checks that process and thread IDs agree wherever they cross the kernel, and prints some. */
#define _GNU_SOURCE
#undef NDEBUG
#include <assert.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static volatile pid_t sender, receiver;
static pthread_mutex_t *mutex;
static volatile long counter;

static void on_signal(int number, siginfo_t *info, void *context)
{
    (void)number, (void)context;
    sender = info->si_pid;
    receiver = gettid();
}

static void signals(void)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO}, 0);
    assert(raise(SIGUSR1) == 0 && sender == getpid());
    sender = 0;
    assert(sigqueue(getpid(), SIGUSR1, (union sigval){0}) == 0 && sender == getpid());
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR2);
    sigprocmask(SIG_BLOCK, &set, NULL);
    siginfo_t info;
    assert(kill(getpid(), SIGUSR2) == 0 && sigwaitinfo(&set, &info) && info.si_pid == getpid());
    struct signalfd_siginfo read_info;
    assert(kill(getpid(), SIGUSR2) == 0);
    assert(read(signalfd(-1, &set, 0), &read_info, sizeof read_info) == sizeof read_info);
    assert((pid_t)read_info.ssi_pid == getpid());
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGUSR1};
    event._sigev_un._tid = gettid();
    assert(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
}

static void children(void)
{
    pid_t parent = getpid(), child = fork();
    if (!child)
        _exit(getppid() == parent && setsid() == getpid() && getsid(0) == getpid() ? 3 : 4);
    siginfo_t info;
    assert(waitid(P_PID, child, &info, WEXITED) == 0 && info.si_pid == child);
    assert(info.si_status == 3 && kill(child, 0) == -1 && errno == ESRCH);
    printf("child %d\n", child);

    if (!(child = fork()))
        for (;;)
            pause();
    struct rlimit limit;
    clockid_t clock;
    assert(setpgid(child, child) == 0 && getpgid(child) == child && getsid(child) == getsid(0));
    assert(prlimit(child, RLIMIT_NOFILE, NULL, &limit) == 0 && sched_getscheduler(child) >= 0);
    assert(clock_getcpuclockid(child, &clock) == 0 && syscall(SYS_pidfd_open, child, 0) >= 0);
    assert(kill(-child, SIGTERM) == 0 && waitpid(-child, NULL, 0) == child);
    printf("child %d\n", child);
}

static void descriptors(void)
{
    int pair[2];
    struct ucred peer;
    socketpair(AF_UNIX, SOCK_STREAM, 0, pair);
    assert(getsockopt(pair[0], SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0);
    assert(peer.pid == getpid());
    assert(fcntl(pair[0], F_SETOWN, getpid()) == 0 && fcntl(pair[0], F_GETOWN) == getpid());
    assert(fcntl(pair[0], F_SETOWN, -getpgrp()) == 0 && fcntl(pair[0], F_GETOWN) == -getpgrp());
}

static void *await_signal(void *id)
{
    while (receiver != gettid())
        sched_yield();
    *(pid_t *)id = gettid();
    return NULL;
}

static void threads(void)
{
    pthread_t thread;
    pid_t id;
    clockid_t clock;
    pthread_create(&thread, NULL, await_signal, &id);
    assert(pthread_getcpuclockid(thread, &clock) == 0);
    assert(clock_gettime(clock, &(struct timespec){0}) == 0);
    assert(pthread_kill(thread, SIGUSR1) == 0 && pthread_join(thread, NULL) == 0);
    printf("thread %d\n", id);
}

static void *count(void *unused)
{
    for (int i = 0; i < 50; i++) {
        assert(pthread_mutex_lock(mutex) == 0);
        long seen = counter;
        sched_yield();
        counter = seen + 1;
        assert(pthread_mutex_unlock(mutex) == 0);
    }
    return unused;
}

static void *die_holding(void *unused)
{
    assert(pthread_mutex_lock(mutex) == 0);
    return unused;
}

static void recover(void)
{
    assert(pthread_mutex_lock(mutex) == EOWNERDEAD && pthread_mutex_consistent(mutex) == 0);
    assert(pthread_mutex_unlock(mutex) == 0);
}

static void mutexes(int protocol)
{
    pthread_mutexattr_t kind;
    pthread_mutexattr_init(&kind);
    pthread_mutexattr_setprotocol(&kind, protocol);
    pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
    pthread_mutexattr_setpshared(&kind, PTHREAD_PROCESS_SHARED);
    mutex = mmap(NULL, sizeof *mutex, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert(pthread_mutex_init(mutex, &kind) == 0);
    pthread_t thread;
    counter = 0;
    pthread_create(&thread, NULL, count, NULL);
    count(NULL);
    pthread_join(thread, NULL);
    assert(counter == 100);
    pthread_create(&thread, NULL, die_holding, NULL);
    pthread_join(thread, NULL);
    recover();
    if (!fork())
        _exit(die_holding(NULL) != NULL);
    wait(NULL);
    recover();
    if (!fork())
        raise(die_holding(NULL) ? 0 : SIGKILL);
    waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOWAIT);
    recover();
    wait(NULL);
}

static void proc(void)
{
    char text[64] = "";
    assert(readlink("/proc/self", text, sizeof text) > 0 && strtol(text, NULL, 10) == getpid());
    snprintf(text, sizeof text, "/proc/%d/task/%d/stat", getpid(), gettid());
    assert(access(text, R_OK) == 0);
    struct dirent **entries;
    assert(scandir("/proc/self/task", &entries, NULL, alphasort) == 3);
    assert(strtol(entries[2]->d_name, NULL, 10) == gettid());
}

int main(int argc, char **argv)
{
    (void)argv;
    (void)setvbuf(stdout, NULL, _IONBF, 0);
    printf("self %d %d %d %d\n", getpid(), getppid(), getpgrp(), getsid(0));
    if (argc > 1)
        proc();
    signals();
    children();
    descriptors();
    threads();
    mutexes(PTHREAD_PRIO_NONE);
    mutexes(PTHREAD_PRIO_INHERIT);
}
