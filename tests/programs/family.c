/* Starts processes and threads, takes signals and makes code, as its first argument says. Every
 * case calls `work` a known number of times. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>

/* `work` takes 2002 instructions. `touch` takes 6, of which the third loads from its argument. */
void work(void);
void touch(const void *address);
#define FUNCTION(name, body)                                                                       \
    __asm__(".text; .globl " #name "; .type " #name ", %function\n" #name ":\n" body               \
            "\n.size " #name ", . - " #name)
#ifdef __x86_64__
FUNCTION(work, "mov $1000, %ecx; 1: dec %ecx; jnz 1b; ret");
FUNCTION(touch, "mov (%rsp), %rax; nop; mov (%rdi), %rax; nop; nop; ret");
static const unsigned char nop[] = {0x90}, ret[] = {0xc3};
#else
FUNCTION(work, "mov x1, 1000; 1: subs x1, x1, 1; b.ne 1b; ret");
FUNCTION(touch, "ldr x1, [sp]; nop; ldr x1, [x0]; nop; nop; ret");
static const unsigned char nop[] = {0x1f, 0x20, 0x03, 0xd5}, ret[] = {0xc0, 0x03, 0x5f, 0xd6};
#endif

static char **operands;
static sigjmp_buf recovery;

static void require(int condition)
{
    if (!condition)
        _exit(99);
}

static void reap(void)
{
    for (int status; wait(&status) > 0;)
        require(status == 0);
}

__attribute__((noinline)) void by_fork(void)
{
    for (int i = 0; i < 3; i++) {
        if (fork() == 0) {
            for (int round = 0; round <= i; round++)
                work();
            _exit(0);
        }
    }
    reap();
}

static void by_vfork(void)
{
    if (vfork() == 0) /* NOLINT: it is what is tested */
        _exit(execv(operands[0], operands));
    reap();
}

static void by_spawn(void)
{
    pid_t child;
    require(posix_spawn(&child, operands[0], NULL, NULL, operands, environ) == 0);
    reap();
}

static void by_exec(void)
{
    execv(operands[0], operands);
}

static void by_descriptor(void)
{
    execveat(open(operands[0], O_RDONLY | O_CLOEXEC), "", operands, environ, AT_EMPTY_PATH);
}

static void exec_wrongly(void)
{
    char **volatile nowhere = (char **)8;
    require(execv("/proc/self/exe", nowhere) < 0 && execv((char *)nowhere, operands) < 0);
}

static void leave_orphan(void)
{
    if (fork() == 0) {
        usleep(200 * 1000);
        work();
    }
}

static void *work_in_thread(void *unused)
{
    work();
    return unused;
}

static void run_threads(void)
{
    pthread_t threads[100];
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < 100; i++)
            require(pthread_create(&threads[i], NULL, work_in_thread, NULL) == 0);
        for (int i = 0; i < 100; i++)
            pthread_join(threads[i], NULL);
    }
}

static void work_on_signal(int number)
{
    (void)number;
    work(); /* NOLINT(bugprone-signal-handler): it only counts down */
}

static void take_signals(void)
{
    signal(SIGUSR1, work_on_signal);
    for (int i = 0; i < 10; i++)
        raise(SIGUSR1);
}

static void recover(int number)
{
    siglongjmp(recovery, number);
}

static void fault_and_recover(void)
{
    signal(SIGSEGV, recover);
    for (volatile int i = 0; i < 10; i++)
        if (!sigsetjmp(recovery, 1))
            touch(NULL);
    touch(&operands);
}

static void fault_and_die(void)
{
    touch(NULL);
}

static void rewrite_code(void)
{
    int everything = PROT_READ | PROT_WRITE | PROT_EXEC;
    /* NOLINTNEXTLINE(clang-analyzer-security.MmapWriteExec): as a JIT does */
    unsigned char *code = mmap(NULL, 4096, everything, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (size_t nops = 0; nops < 10; nops++) {
        for (size_t i = 0; i < nops; i++)
            memcpy(code + i * sizeof nop, nop, sizeof nop);
        memcpy(code + nops * sizeof nop, ret, sizeof ret);
        __builtin___clear_cache((char *)code, (char *)code + 4096);
        ((void (*)(void))code)();
    }
}

static void reload_library(void)
{
    for (int i = 0; i < 3; i++) {
        void *library = dlopen(operands[0], RTLD_NOW);
        require(library && ((int (*)(void))dlsym(library, "answer"))() == 42);
        dlclose(library);
    }
}

static void close_all_and_spawn(void)
{
    closefrom(0);
    by_spawn();
}

static void serve(void)
{
    for (;;)
        work();
}

/* Prints the process id of a sleeping child. */
static void sleep_with_child(void)
{
    if (fork() == 0)
        dprintf(STDOUT_FILENO, "%d\n", getpid());
    sleep(100);
}

/* Overwrites the rings, which a guest can attach by their ids as QEMU did. */
static void scribble(void)
{
    FILE *segments = fopen("/proc/sysvipc/shm", "r");
    require(segments != NULL);
    for (char line[512]; fgets(line, sizeof line, segments);) {
        enum {
            KEY,
            ID,
            MODE,
            SIZE,
            CREATOR,
            FIELDS
        };
        long fields[FIELDS];
        char *next = line;
        for (int i = KEY; i < FIELDS; i++)
            fields[i] = strtol(next, &next, 10);
        if (fields[CREATOR] == getppid() && fields[SIZE] >> 20 == 4)
            memset(shmat((int)fields[ID], NULL, 0), (int)strtol(operands[0], NULL, 10), 64 << 10);
    }
    require(fclose(segments) == 0);
}

static void crowd(void)
{
    for (int i = 0; i < 600; i++)
        if (fork() == 0)
            _exit(sleep(100));
}

/* The same work in several processes at once, with indirect calls whose targets differ. */
static void race(void)
{
    static void (*volatile const targets[])(const void *) = {touch, (void (*)(const void *))work};
    for (unsigned child = 0; child < 3; child++) {
        if (fork() == 0) {
            for (unsigned i = 0; i < 60000; i++)
                targets[i % (500 + child) == 0](&i);
            _exit(0);
        }
    }
    reap();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*happen)(void);
    } cases[] = {
        {"fork", by_fork},
        {"vfork", by_vfork},
        {"spawn", by_spawn},
        {"exec", by_exec},
        {"execveat", by_descriptor},
        {"wrongly", exec_wrongly},
        {"orphan", leave_orphan},
        {"threads", run_threads},
        {"signals", take_signals},
        {"recover", fault_and_recover},
        {"die", fault_and_die},
        {"rewrite", rewrite_code},
        {"reload", reload_library},
        {"close", close_all_and_spawn},
        {"serve", serve},
        {"sleep", sleep_with_child},
        {"scribble", scribble},
        {"crowd", crowd},
        {"race", race},
    };
    operands = argv + 2;
    work();
    for (size_t i = 0; argc > 1 && i < sizeof cases / sizeof *cases; i++)
        if (strcmp(argv[1], cases[i].name) == 0)
            cases[i].happen();
    if (argc > 1 && strcmp(argv[1], "print") == 0)
        for (int i = 0; i < argc; i++)
            printf("[%s]", argv[i]);
    return 0;
}
