/* turns CASE [COUNT]: threads that wait for each other in one way. It prints what happened. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(fact) ((fact) ? (void)0 : (printf("line %d: %s\n", __LINE__, #fact), exit(1)))

enum {
    MAX_THREADS = 1000,
    LARGE = 1 << 20,
    MILLISECOND = 1000000,
};

typedef void *job(void *);

static long count = 4, total;
static int ends[2];
static atomic_int flag, stage;
static volatile sig_atomic_t signals;
static char large[LARGE], received[LARGE];
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t barrier;

static void work(long rounds)
{
    for (long i = 0; i < rounds; i++)
        __asm__ volatile("");
}

static long now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000 * MILLISECOND + time.tv_nsec;
}

static pthread_t start(job *run, long argument)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 256 << 10);
    CHECK(pthread_create(&thread, &attributes, run, (void *)argument) == 0);
    return thread;
}

static long join(pthread_t thread)
{
    void *result;
    CHECK(pthread_join(thread, &result) == 0);
    return (long)result;
}

static void run_all(job *run)
{
    static pthread_t threads[MAX_THREADS];
    for (long i = 0; i < count; i++)
        threads[i] = start(run, i);
    for (long i = 0; i < count; i++)
        printf("%ld ", join(threads[i]));
}

static void on_signal(int number)
{
    (void)number;
    signals++;
}

static void handle(int number, int flags)
{
    sigaction(number, &(struct sigaction){.sa_handler = on_signal, .sa_flags = flags}, NULL);
}

static void *take_tasks(void *may_wait)
{
    static int queued, made;
    for (long taken = 0;; taken++) {
        pthread_mutex_lock(&mutex);
        while (!queued && made < 400 && may_wait)
            pthread_cond_wait(&condition, &mutex);
        if (!queued && made < 400) {
            queued += 20, made += 20;
            pthread_cond_broadcast(&condition);
        }
        int task = queued ? made + queued-- : 0;
        pthread_mutex_unlock(&mutex);
        if (!task)
            return (void *)taken;
        work(task * 20L);
    }
}

static void pool(void)
{
    run_all(take_tasks);
}

static void *meet(void *number)
{
    pthread_barrier_wait(&barrier);
    return number;
}

static void crowd(void)
{
    pthread_barrier_init(&barrier, NULL, count);
    run_all(meet);
}

static void *add_under_spin_lock(void *unused)
{
    (void)unused;
    for (int i = 0; i < 2000; i++) {
        while (atomic_exchange(&flag, 1))
            continue;
        long before = total;
        work(100);
        *(volatile long *)&total = before + 1;
        flag = 0;
    }
    return (void *)total;
}

static void spin_lock(void)
{
    run_all(add_under_spin_lock);
    CHECK(total == 2000 * count);
}

/* Two threads pass a number to and fro, `count` times. */
#define RALLY(name, wait)                                                                          \
    static void *name##_side(void *side)                                                           \
    {                                                                                              \
        for (int next = side != NULL, end = 2 * count; next < end; next += 2) {                    \
            while (atomic_load_explicit(&stage, memory_order_acquire) != next)                     \
                (wait);                                                                            \
            stage = next + 1;                                                                      \
        }                                                                                          \
        return NULL;                                                                               \
    }                                                                                              \
    static void name(void)                                                                         \
    {                                                                                              \
        pthread_t other = start(name##_side, 1);                                                   \
        name##_side(NULL);                                                                         \
        join(other);                                                                               \
    }
#ifdef __x86_64__
RALLY(rally_with_pause, __builtin_ia32_pause())
#else
RALLY(rally_with_pause, ({ __asm__ volatile("yield"); }))
#endif
RALLY(rally_with_yield, sched_yield())
RALLY(rally, (void)0)

static void *await_flag(void *unused)
{
    (void)unused;
    while (!flag)
        sched_yield();
    return NULL;
}

static void spin_until_sleep_ends(void)
{
    pthread_t first = start(await_flag, 0), second = start(await_flag, 0);
    usleep(2000);
    flag = 1;
    join(first), join(second);
}

static void *write_large(void *unused)
{
    (void)unused;
    CHECK(writev(ends[1], (struct iovec[]){{large, 5}, {large + 5, LARGE - 5}}, 2) == LARGE);
    close(ends[1]);
    return NULL;
}

static void pass_large(void)
{
    for (int i = 0; i < LARGE; i++)
        large[i] = (char)(i % 251);
    pthread_t writer = start(write_large, 0);
    long done = 0, reads = 0;
    for (long got; (got = read(ends[0], received + done, 50000)) > 0; reads++)
        done += got;
    join(writer);
    CHECK(done == LARGE && !memcmp(large, received, LARGE));
    printf("%ld ", reads);
}

static void large_writes(void)
{
    CHECK(pipe(ends) == 0);
    pass_large();
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    pass_large();
}

static void *ring(void *unused)
{
    (void)unused;
    work(200000);
    return (void *)(long)eventfd_write(ends[0], 1);
}

static void polls(void)
{
    int epoll = epoll_create1(0), bell = ends[0] = eventfd(0, 0);
    epoll_ctl(epoll, EPOLL_CTL_ADD, bell, &(struct epoll_event){.events = EPOLLIN});
    for (int way = 0; way < 6; way++) {
        int is_rung = way < 3, limit = is_rung ? 60000 : 2;
        pthread_t ringer = is_rung ? start(ring, 0) : 0;
        struct timeval left = {limit / 1000, limit % 1000 * 1000};
        fd_set set;
        FD_ZERO(&set);
        FD_SET(bell, &set);
        long before = now();
        int ready = way % 3 == 0   ? poll(&(struct pollfd){bell, POLLIN, 0}, 1, limit)
                    : way % 3 == 1 ? select(bell + 1, &set, NULL, NULL, &left)
                                   : epoll_wait(epoll, &(struct epoll_event){0}, 1, limit);
        CHECK(ready == is_rung && (is_rung || now() - before >= 2 * MILLISECOND));
        CHECK(way % 3 != 1 || (FD_ISSET(bell, &set) == is_rung && (left.tv_sec > 0) == is_rung));
        CHECK(!is_rung || (join(ringer) == 0 && eventfd_read(bell, &(eventfd_t){0}) == 0));
    }
}

static long futex(atomic_int *word, int operation, int value, long second, atomic_int *other,
                  int third)
{
    return syscall(SYS_futex, word, operation | FUTEX_PRIVATE_FLAG, value, second, other, third);
}

static void *wait_for_bit(void *bit)
{
    return (void *)futex(&flag, FUTEX_WAIT_BITSET, 0, 0, NULL, 1 << (long)bit);
}

static void *add_under_mutex(void *unused)
{
    (void)unused;
    for (int i = 0; i < 5; i++) {
        CHECK(pthread_mutex_lock(&mutex) == 0);
        long before = total;
        sched_yield();
        total = before + 1;
        CHECK(pthread_mutex_unlock(&mutex) == 0);
    }
    return NULL;
}

static void futexes(void)
{
    pthread_t waiters[4];
    for (long i = 0; i < 4; i++)
        waiters[i] = start(wait_for_bit, i);
    while (futex(&flag, FUTEX_CMP_REQUEUE, 0, 9, &flag, 0) < 4)
        sched_yield();
    CHECK(futex(&flag, FUTEX_WAIT, 1, 0, NULL, 0) == -1 && errno == EAGAIN);
    CHECK(futex(&flag, FUTEX_WAIT, 0, (long)&(struct timespec){0, 1000}, NULL, 0) == -1 &&
          errno == ETIMEDOUT);
    CHECK(futex(&flag, FUTEX_WAKE_BITSET, 9, 0, NULL, 1 << 2) == 1 && join(waiters[2]) == 0);
    CHECK(futex(&flag, FUTEX_CMP_REQUEUE, 0, 2, &stage, 0) == 2);
    CHECK(futex(&flag, FUTEX_WAKE_OP, 9, 9, &stage,
                FUTEX_OP(FUTEX_OP_ADD, 7, FUTEX_OP_CMP_GT, 0)) == 1);
    CHECK(futex(&flag, FUTEX_WAKE_OP, 9, 9, &stage,
                FUTEX_OP(FUTEX_OP_ADD, 1, FUTEX_OP_CMP_EQ, 7)) == 2);
    CHECK(stage == 8 && join(waiters[0]) + join(waiters[1]) + join(waiters[3]) == 0);

    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
    pthread_mutex_init(&mutex, &attributes);
    run_all(add_under_mutex);
    CHECK(total == 5 * count);
}

static void *receive_signal(void *way)
{
    sigset_t none, second;
    sigemptyset(&none);
    sigemptyset(&second);
    sigaddset(&second, SIGUSR2);
    long rounds = 0;
    char byte;
    if ((long)way == 0)
        while (!signals)
            rounds++;
    CHECK((long)way != 1 || (read(ends[0], &byte, 1) == -1 && errno == EINTR));
    CHECK((long)way != 2 || (read(ends[0], &byte, 1) == 1 && signals));
    CHECK((long)way != 3 || (sleep(600) > 500 && signals));
    CHECK((long)way != 4 || (sigsuspend(&none) == -1 && signals));
    CHECK((long)way != 5 || (sigwaitinfo(&second, NULL) == SIGUSR2 && !signals));
    return (void *)rounds;
}

static void sibling_signals(void)
{
    sigset_t second;
    sigemptyset(&second);
    sigaddset(&second, SIGUSR2);
    sigprocmask(SIG_BLOCK, &second, NULL);
    handle(SIGUSR2, 0);
    CHECK(pipe(ends) == 0);
    for (long way = 0; way < 6; way++) {
        signals = 0;
        handle(SIGUSR1, way >= 2 ? SA_RESTART : 0);
        pthread_t receiver = start(receive_signal, way);
        usleep(2000);
        if (way == 5)
            kill(getpid(), SIGUSR2);
        else
            pthread_kill(receiver, way == 4 ? SIGUSR2 : SIGUSR1);
        CHECK(way != 2 || (usleep(2000) == 0 && write(ends[1], "", 1) == 1));
        printf("%ld ", join(receiver));
    }
}

static void count_until_signals(int wanted, long least)
{
    long rounds = 0, before = now();
    while (signals < wanted)
        rounds++;
    CHECK(now() - before >= least - 5000);
    printf("%ld ", rounds);
    signals = 0;
}

static void timers(void)
{
    handle(SIGALRM, 0);
    handle(SIGPROF, 0);
    CHECK(alarm(100) == 0 && alarm(0) == 100);
    for (int which = ITIMER_REAL; which <= ITIMER_PROF; which += ITIMER_PROF) {
        setitimer(which, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
        count_until_signals(3, 1500000);
        setitimer(which, &(struct itimerval){0}, NULL);
    }
    const clockid_t clocks[] = {CLOCK_REALTIME, CLOCK_THREAD_CPUTIME_ID};
    for (int i = 0; i < 2; i++) {
        timer_t timer;
        CHECK(timer_create(clocks[i], NULL, &timer) == 0);
        timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = MILLISECOND}, NULL);
        count_until_signals(1, MILLISECOND);
    }
    int descriptor = timerfd_create(CLOCK_MONOTONIC, 0);
    uint64_t ticks;
    timerfd_settime(descriptor, 0, &(struct itimerspec){{0, MILLISECOND}, {0, MILLISECOND}}, NULL);
    usleep(3500);
    CHECK(read(descriptor, &ticks, sizeof ticks) == sizeof ticks && ticks == 3);
    CHECK(read(descriptor, &ticks, sizeof ticks) == sizeof ticks && ticks == 1);
    close(descriptor);
    ualarm(2000, 0);
    CHECK(pause() == -1 && signals == 1);
}

static void *take_file_lock(void *unused)
{
    (void)unused;
    return (void *)(long)flock(open("lock", O_RDONLY), LOCK_EX);
}

static void *open_fifo(void *unused)
{
    (void)unused;
    return (void *)(long)(open("fifo", O_RDONLY) < 0);
}

static void *wait_for_child(void *word)
{
    while (!*(atomic_int *)word)
        syscall(SYS_futex, word, FUTEX_WAIT, 0, NULL);
    flag = 1;
    return NULL;
}

static void outside(void)
{
    int file = open("lock", O_RDWR | O_CREAT, 0600);
    CHECK(flock(file, LOCK_EX) == 0 && mkfifo("fifo", 0600) == 0);
    pthread_t locker = start(take_file_lock, 0), opener = start(open_fifo, 0);
    usleep(1000);
    CHECK(close(file) == 0 && open("fifo", O_WRONLY) >= 0 && join(locker) + join(opener) == 0);

    atomic_int *word = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pthread_t waiter = start(wait_for_child, (long)word);
    usleep(1000);
    if (fork() == 0) {
        *word = 1;
        _exit(syscall(SYS_futex, word, FUTEX_WAKE, 1) < 0);
    }
    await_flag(NULL);
    join(waiter);
    CHECK(wait(NULL) > 0);
}

/* The child's bytes come more often than the poll's timeout. */
static void alarm_among_input(void)
{
    CHECK(pipe(ends) == 0);
    if (fork() == 0)
        for (close(ends[0]);; usleep(2000))
            CHECK(write(ends[1], "", 1) == 1);
    handle(SIGALRM, SA_RESTART);
    ualarm(30000, 0);
    for (char byte; !signals;)
        CHECK(read(ends[0], &byte, 1) == 1);
    close(ends[0]);
    wait(NULL);
}

static void alarm_across_exec(void)
{
    ualarm(20000, 0);
    execl("/bin/sleep", "sleep", "30", NULL);
}

static long count_lines(const char *path, const char *start)
{
    static char line[1 << 16];
    long lines = 0;
    FILE *file = fopen(path, "r");
    CHECK(file);
    while (fgets(line, sizeof line, file))
        lines += !strncmp(line, start, strlen(start));
    fclose(file);
    return lines;
}

static void *tell_core(void *unused)
{
    (void)unused;
    return (void *)(long)sched_getcpu();
}

static void cores(void)
{
    cpu_set_t set;
    CHECK(sched_getaffinity(0, sizeof set, &set) == 0);
    int seen = CPU_COUNT(&set);
    printf("%d %ld %ld %ld %ld ", seen, sysconf(_SC_NPROCESSORS_ONLN),
           sysconf(_SC_NPROCESSORS_CONF), count_lines("/proc/cpuinfo", "processor"),
           count_lines("/proc/stat", "cpu") - 1);
    CPU_ZERO(&set);
    CPU_SET(seen, &set);
    CHECK(sched_setaffinity(0, sizeof set, &set) == -1 && errno == EINVAL);
    CPU_SET(seen - 1, &set);
    CHECK(sched_setaffinity(0, sizeof set, &set) == 0);
    CHECK(sched_getaffinity(0, sizeof set, &set) == 0 && CPU_COUNT(&set) == 1);
    CHECK(sched_getcpu() == seen - 1 && join(start(tell_core, 0)) == seen - 1);
}

int main(int argc, char **argv)
{
#define CASE(name)                                                                                 \
    {                                                                                              \
        #name, name                                                                                \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {CASE(pool),
                 CASE(crowd),
                 CASE(spin_lock),
                 CASE(rally),
                 CASE(rally_with_pause),
                 CASE(rally_with_yield),
                 CASE(spin_until_sleep_ends),
                 CASE(large_writes),
                 CASE(polls),
                 CASE(futexes),
                 CASE(sibling_signals),
                 CASE(timers),
                 CASE(outside),
                 CASE(alarm_among_input),
                 CASE(alarm_across_exec),
                 CASE(cores)};
    count = argc > 2 ? strtol(argv[2], NULL, 10) : count;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        if (!strcmp(argv[1], cases[i].name)) {
            cases[i].run();
            puts("done");
            return 0;
        }
    return 2;
}
