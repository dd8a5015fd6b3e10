/* contexts CASE: uses signals, threads, children or new code, and prints what it observes. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <poll.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

typedef void handler(int, siginfo_t *, void *);

static char other_stack[1 << 16];

static void handle(int number, handler *function, int flags)
{
    sigaction(number, &(struct sigaction){.sa_sigaction = function, .sa_flags = SA_SIGINFO | flags},
              NULL);
}

static sigset_t *set_of(unsigned long bits)
{
    static sigset_t set;
    return memcpy(&set, &bits, sizeof bits);
}

#define BIT(number) (1UL << ((number) - 1))

static void show(int number, siginfo_t *info, void *data)
{
    unsigned long now[sizeof(sigset_t) / sizeof(long)], then;
    stack_t stack;
    sigprocmask(SIG_BLOCK, NULL, (sigset_t *)now);
    memcpy(&then, &((ucontext_t *)data)->uc_sigmask, sizeof then);
    sigaltstack(NULL, &stack);
    printf("signal %d, code %d, value %d, masks %lx %lx, stack %d %d\n", number, info->si_code,
           info->si_code == SI_QUEUE ? info->si_value.sival_int : info->si_pid == getpid(), now[0],
           then, stack.ss_flags, (size_t)&stack - (size_t)other_stack < sizeof other_stack);
}

static void nest(int number, siginfo_t *info, void *data)
{
    static int depth;
    show(number, info, data);
    if (++depth < 3)
        raise(number);
    raise(SIGUSR2);
}

static void nested(void)
{
    sigaltstack(&(stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack}, NULL);
    handle(SIGUSR1, nest, SA_ONSTACK | SA_NODEFER);
    handle(SIGUSR2, show, 0);
    raise(SIGUSR1);
    handle(SIGUSR2, show, SA_RESETHAND);
    raise(SIGUSR2);
    printf("%d\n", signal(SIGUSR2, SIG_IGN) == SIG_DFL);
}

static void queued(void)
{
    sigprocmask(SIG_SETMASK, set_of(BIT(40) | BIT(41)), NULL);
    handle(40, show, 0);
    handle(41, show, 0);
    for (int i = 0; i < 20; i++)
        sigqueue(getpid(), 41 - i % 2, (union sigval){i});
    sigprocmask(SIG_SETMASK, set_of(0), NULL);
}

static void suspended(void)
{
    handle(SIGUSR1, show, SA_RESTART);
    handle(SIGUSR2, show, 0);
    sigprocmask(SIG_SETMASK, set_of(BIT(SIGUSR1) | BIT(SIGUSR2) | BIT(SIGHUP)), NULL);
    raise(SIGUSR1), raise(SIGUSR2);
    printf("%d\n", sigsuspend(set_of(BIT(SIGINT))));
    raise(SIGUSR1);
    printf("%d\n", ppoll(NULL, 0, NULL, set_of(BIT(SIGQUIT))));
    raise(SIGUSR2);
    printf("%d\n", pselect(0, NULL, NULL, NULL, NULL, set_of(BIT(SIGTERM))));
    raise(SIGUSR2);
    printf("%d\n", sigwaitinfo(set_of(BIT(SIGUSR2)), NULL));
}

/* The tracer itself needs these signals. */
static void sent_faults(void)
{
    sigset_t pending;
    handle(SIGSEGV, show, 0);
    handle(SIGBUS, show, 0);
    raise(SIGSEGV);
    sigprocmask(SIG_SETMASK, set_of(BIT(SIGSEGV) | BIT(SIGBUS)), NULL);
    sigqueue(getpid(), SIGBUS, (union sigval){7});
    sigpending(&pending);
    printf("%d\n", sigismember(&pending, SIGBUS));
    sigprocmask(SIG_SETMASK, set_of(BIT(SIGSEGV)), NULL);
    raise(SIGSEGV);
    printf("%d\n", sigsuspend(set_of(0)));
    signal(SIGFPE, SIG_IGN);
    raise(SIGFPE);
}

static void edit(int number, siginfo_t *info, void *data)
{
    (void)number, (void)info;
    ucontext_t *context = data;
    context->uc_mcontext.gregs[REG_RBX] = 42;
    context->uc_mcontext.gregs[REG_EFL] |= 1;
    context->uc_mcontext.fpregs->_xmm[5].element[0] = 43;
    printf("rounding %d\n", fegetround());
}

static sigjmp_buf escape;

static void jump(int number, siginfo_t *info, void *data)
{
    show(number, info, data);
    siglongjmp(escape, 1);
}

static void tell_cause(int number, siginfo_t *info, void *data)
{
    (void)data;
    printf("signal %d, code %d, at %p\n", number, info->si_code, info->si_addr);
    siglongjmp(escape, 1);
}

static void wild_jumps(void)
{
    static const size_t targets[] = {8, 0x4141414141414141, -(size_t)4096, -(size_t)1};
    handle(SIGSEGV, tell_cause, 0);
    for (volatile int i = 0; i < 8; i++)
        if (!sigsetjmp(escape, 1))
            ((void (*)(void))targets[i % 4])();
}

static void edited(void)
{
    int integer = 0, vector;
    handle(SIGTRAP, edit, 0);
    fesetround(FE_UPWARD);
    __asm__ volatile("clc; int3; adc $0, %0; movd %%xmm5, %1"
                     : "+b"(integer), "=r"(vector)::"xmm5", "memory");
    printf("%d %d, rounding %d\n", integer, vector, fegetround());
    handle(SIGUSR1, jump, 0);
    for (volatile int i = 0; i < 3; i++)
        if (!sigsetjmp(escape, 1))
            raise(SIGUSR1);
}

static volatile sig_atomic_t ticks, faults, is_in_fault, intrusions;

static void tick(int number)
{
    (void)number;
    ticks++;
    intrusions += is_in_fault;
}

/* Each instruction that faults has two bytes. */
static void skip(int number, siginfo_t *info, void *data)
{
    (void)info;
    is_in_fault = 1;
    faults++;
    ((ucontext_t *)data)->uc_mcontext.gregs[REG_RIP] += number == SIGTRAP ? 0 : 2;
    is_in_fault = getppid() < 0;
}

static void faults_in_storm(void)
{
    struct sigaction action = {
        .sa_sigaction = skip, .sa_mask = *set_of(BIT(SIGALRM)), .sa_flags = SA_SIGINFO};
    for (int number = SIGILL; number <= SIGSEGV; number++)
        sigaction(number, &action, NULL);
    signal(SIGALRM, tick);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    int rounds = 0;
    for (; ticks < 500; rounds++)
        __asm__ volatile("int3; ud2; mov (%%rax), %%al" ::"a"(0L) : "memory");
    printf("%d %d\n", faults - 3 * rounds, intrusions);
}

static pthread_t start(void *(*function)(void *), void *argument)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 1 << 16);
    if (pthread_create(&thread, &attributes, function, argument) != 0)
        abort();
    return thread;
}

static long join(pthread_t thread)
{
    void *result;
    pthread_join(thread, &result);
    return (long)result;
}

static void *lock(void *mutex)
{
    return (void *)(long)pthread_mutex_lock(mutex);
}

static void robust(void)
{
    for (int protocol = PTHREAD_PRIO_NONE; protocol <= PTHREAD_PRIO_INHERIT; protocol++) {
        static pthread_mutex_t mutexes[2];
        pthread_mutexattr_t attributes;
        pthread_mutexattr_init(&attributes);
        pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
        pthread_mutexattr_setprotocol(&attributes, protocol);
        pthread_mutex_init(&mutexes[protocol], &attributes);
        join(start(lock, &mutexes[protocol]));
        printf("%d\n", pthread_mutex_lock(&mutexes[protocol]) == EOWNERDEAD);
    }
}

static void say(void *text)
{
    puts(text);
}

static void *linger(void *spins)
{
    pthread_cleanup_push(say, "cleaned up");
    if (spins)
        pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    for (;;)
        if (!spins)
            pause();
    pthread_cleanup_pop(0);
}

static void cancelled(void)
{
    for (long spins = 0; spins < 2; spins++) {
        pthread_t thread = start(linger, (void *)spins);
        usleep(2000);
        pthread_cancel(thread);
        printf("%ld\n", join(thread));
    }
}

/* The C library has every thread repeat the call, by a signal. */
static void identity(void)
{
    start(linger, NULL);
    printf("%d\n", setgid(getgid()));
}

static void *outlive(void *thread)
{
    printf("%ld\n", join((pthread_t)thread));
    return NULL;
}

static void main_leaves(void)
{
    start(outlive, (void *)pthread_self());
    pthread_exit((void *)5);
}

static void await(pid_t child)
{
    int status;
    waitpid(child, &status, 0);
    printf("status %#x\n", status);
}

static void *echo(void *argument)
{
    return argument;
}

static void *split(void *unused)
{
    pid_t child = fork();
    if (!child)
        _exit((int)join(start(echo, (void *)9)));
    await(child);
    return unused;
}

static void thread_forks(void)
{
    start(linger, "spins");
    join(start(split, NULL));
}

static pthread_barrier_t barrier;

static void *meet(void *argument)
{
    static __thread void *volatile own;
    own = argument;
    pthread_barrier_wait(&barrier);
    return own;
}

static void crowd(void)
{
    pthread_t threads[1000];
    long sum = 0;
    pthread_barrier_init(&barrier, NULL, 1000);
    for (long i = 0; i < 1000; i++)
        threads[i] = start(meet, (void *)i);
    for (long i = 0; i < 1000; i++)
        sum += i * join(threads[i]);
    printf("%ld\n", sum);
}

/* NOLINTBEGIN(*vfork,*Vfork,bugprone-unsafe-functions) */
static void shared(void)
{
    static volatile int number;
    static volatile long double real;
    static char text[300];
    pid_t child = vfork();
    if (!child) {
        char *to = text;
        size_t count = sizeof text - 1;
        number = 7;
        real = -1e300L;
        __asm__ volatile("rep stosb" : "+D"(to), "+c"(count) : "a"('x') : "memory");
        _exit(3);
    }
    printf("%d %Lg %s\n", number, real, text);
    await(child);
    char *words[] = {"false", NULL};
    printf("%d\n", posix_spawn(&child, "/no/such/program", NULL, NULL, words, environ) == ENOENT);
    printf("%d\n", posix_spawnp(&child, "false", NULL, NULL, words, environ));
    await(child);
}
/* NOLINTEND(*vfork,*Vfork,bugprone-unsafe-functions) */

static void loaded(void)
{
    for (int i = 0; i < 2; i++) {
        void *library = dlopen("libresolv.so.2", RTLD_NOW);
        unsigned (*get)(const char *) = library ? dlsym(library, "ns_get16") : NULL;
        printf("%u\n", get ? get("ab") : 0);
        if (library)
            dlclose(library);
    }
}

static void closed(void)
{
    for (int descriptor = 0; descriptor < 4096; descriptor++)
        if (descriptor != STDOUT_FILENO)
            close(descriptor);
    printf("%d\n", open("/dev/null", O_RDONLY));
    join(start(split, NULL));
}

static void *map(void *at, int protection, int flags, int file)
{
    return mmap(at, 2 << 12, protection, flags | (file < 0 ? MAP_ANONYMOUS : 0), file, 0);
}

/* `mov $value, %eax; ret` */
static void write_code(char *to, int value)
{
    to[0] = '\xb8';
    memcpy(to + 1, &value, sizeof value);
    to[5] = '\xc3';
}

static void call(char *code)
{
    printf("%d\n", ((int (*)(void))code)());
}

static void rewritten(void)
{
    const int data = PROT_READ | PROT_WRITE, text = PROT_READ | PROT_EXEC, across = 4094;
    char *open = map(NULL, data | text, MAP_PRIVATE, -1),
         *flipped = map(NULL, data, MAP_PRIVATE, -1);
    int file = memfd_create("code", 0);
    if (ftruncate(file, 2 << 12) != 0)
        abort();
    char *in = map(NULL, data, MAP_SHARED, file), *out = map(NULL, text, MAP_SHARED, file);
    memcpy(open, (unsigned char[6]){0xfe, 5, 1},
           6); /* incb 1(%rip), the next instruction's value */
    write_code(open + 6, 0);
    for (int i = 0; i < 6; i++) {
        call(open);
        write_code(in + across, i / 2 << 16);
        call(out + across);
        mprotect(flipped + 4096, 4096, data);
        if (i % 3 == 0)
            munmap(flipped, 2 << 12), map(flipped, data, MAP_PRIVATE | MAP_FIXED, -1);
        if (i % 3 == 0)
            write_code(flipped + across, i);
        flipped[4096] = (char)(i / 2);
        mprotect(flipped, 2 << 12, text);
        call(flipped + across);
    }
}

static void patched(void)
{
    char *code = map(NULL, PROT_READ | PROT_WRITE, MAP_PRIVATE, -1);
    write_code(code, 0);
    mprotect(code, 2 << 12, PROT_READ | PROT_EXEC);
    call(code);
    int memory = chdir("/proc/self") ? -1 : open("mem", O_RDWR);
    if (memory < 0)
        abort();
    for (int value = 1; value < 3; value++) {
        printf("%zd\n", pwrite(memory, &value, sizeof value, (off_t)(code + 1)));
        call(code);
    }
}

static void awaited_faults(void)
{
    const struct timespec none = {0};
    const unsigned long both = BIT(SIGSEGV) | BIT(SIGBUS);
    siginfo_t info = {0};
    sigprocmask(SIG_SETMASK, set_of(both), NULL);
    sigqueue(getpid(), SIGBUS, (union sigval){7});
    raise(SIGSEGV);
    for (int i = 0; i < 3; i++) {
        int number = sigtimedwait(set_of(i ? both : BIT(SIGBUS)), &info, &none);
        printf("%d %d\n", number, number == SIGBUS ? info.si_value.sival_int : 0);
    }
}

/* NOLINTBEGIN(*vfork,*Vfork,bugprone-unsafe-functions) */
static void child_reads(void)
{
    static int ends[2];
    static char text[8];
    pid_t child = vfork();
    if (!child)
        _exit(pipe(ends) || write(ends[1], "word", 4) != read(ends[0], text, sizeof text));
    printf("%d %s\n", ends[1] - ends[0], text);
    await(child);
}
/* NOLINTEND(*vfork,*Vfork,bugprone-unsafe-functions) */

#define CASE(name)                                                                                 \
    if (!strcmp(words[1], #name))                                                                  \
    name()

int main(int count, char **words)
{
    if (count != 2)
        return 2;
    CASE(nested);
    CASE(queued);
    CASE(suspended);
    CASE(sent_faults);
    CASE(edited);
    CASE(faults_in_storm);
    CASE(wild_jumps);
    CASE(robust);
    CASE(cancelled);
    CASE(identity);
    CASE(main_leaves);
    CASE(thread_forks);
    CASE(crowd);
    CASE(shared);
    CASE(loaded);
    CASE(closed);
    CASE(rewritten);
    CASE(patched);
    CASE(awaited_faults);
    CASE(child_reads);
}
