/* signal_storm SOURCE RESTARTS ROUNDS: calls `work` until 200 signals from a `timer`, a `thread` or
 * a `process` have hit it, then reads a pipe. Prints the calls, their result, and the EINTRs. */
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

/* A round takes 20 instructions. It keeps a carry, a vector and the red zone live across blocks,
 * and makes a system call. The whole takes 4 more. */
unsigned long work(unsigned long rounds);
__asm__(".text; .type work, @function; work: xor %edx, %edx; vpxor %ymm0, %ymm0, %ymm0\n"
        "1: mov %rdi, -120(%rsp); vmovq %rdi, %xmm1; vpbroadcastq %xmm1, %ymm1; stc; jmp 2f\n"
        "2: vpaddq %ymm1, %ymm0, %ymm0; lea 3f(%rip), %rax; jmp *%rax\n"
        "3: adc -120(%rsp), %rdx; mov $102, %eax; jmp 4f; 4: syscall; call 5f\n"
        "vextracti128 $1, %ymm0, %xmm2; vmovq %xmm2, %rax; add %rax, %rdx; dec %rdi; jnz 1b\n"
        "mov %rdx, %rax; ret; 5: rol %rdx; ret; .size work, . - work");

static volatile sig_atomic_t arrivals;
static int pipe_ends[2];
static volatile sig_atomic_t is_reading;
static pthread_t main_thread;
static pid_t main_process;

static void disturb(int number)
{
    (void)number;
    __asm__ volatile("vpcmpeqd %%ymm0, %%ymm0, %%ymm0; clc" ::: "xmm0", "cc");
    arrivals++;
    is_reading += is_reading != 0;
    if (is_reading == 20 && write(pipe_ends[1], "x", 1) != 1)
        abort();
}

static void *pester(void *is_thread)
{
    while ((is_thread ? pthread_kill(main_thread, SIGALRM) : kill(main_process, SIGALRM)) == 0)
        usleep(20);
    return NULL;
}

int main(int count, char **words)
{
    if (count != 4 || pipe(pipe_ends) != 0)
        return 2;
    int flags = *words[2] == '1' ? SA_RESTART : 0;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = disturb, .sa_flags = flags}, NULL);
    main_thread = pthread_self();
    main_process = getpid();
    pthread_t thread;
    pid_t child = 0;
    if (!strcmp(words[1], "timer"))
        setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    else if (!strcmp(words[1], "thread"))
        pthread_create(&thread, NULL, pester, &thread);
    else if (!(child = fork()))
        _exit(pester(NULL) != NULL);

    int calls = 0, hits = 0;
    unsigned long first = 0;
    for (; hits < 200; calls++) {
        int before = arrivals;
        unsigned long sum = work(strtoul(words[3], NULL, 0));
        hits += arrivals - before;
        if (calls && sum != first)
            return 3;
        first = sum;
    }
    int interruptions = 0;
    char byte;
    for (is_reading = 1; read(pipe_ends[0], &byte, 1) != 1; interruptions++)
        if (errno != EINTR)
            return 4;
    if (child)
        kill(child, SIGTERM);
    printf("%d %lu %d\n", calls, first, interruptions);
}
