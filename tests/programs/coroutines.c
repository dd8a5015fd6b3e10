/* Two coroutines, `counted` and `other`, that give way to each other and to main in one function.
 * Each round of `counted` spins as often as the argument says. The first letter of that argument
 * chooses how stacks are switched. */
#define _GNU_SOURCE
#undef _FORTIFY_SOURCE /* which forbids a longjmp to another stack */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <takt/regions.h>
#include <ucontext.h>
#include <unistd.h>

#define APART __attribute__((noinline))

enum {
    ROUNDS = 20,
    STACK_BYTES = 1 << 17
};

static struct context {
    ucontext_t saved;
    jmp_buf place;
    void *stack_pointer;
    int has_started;
} contexts[3];

static _Alignas(16) char stacks[3][STACK_BYTES];
static char method;
static long spins;
static volatile long sum;

#define SPIN(name)                                                                                 \
    APART void name(void)                                                                          \
    {                                                                                              \
        for (int i = 0; i < 1000; i++)                                                             \
            sum += i;                                                                              \
    }
SPIN(counted_spin)
SPIN(other_spin)
SPIN(main_spin)

#ifdef __x86_64__
/* As fiber libraries do it. A stack that has never run is entered by a call. */
void switch_fiber(void **from, void *to);
void start_fiber(void **from, void *to, void (*start)(void));
#define LEAVE(name)                                                                                \
    ".text; .type " name ", @function;" name ":"                                                   \
    ".irp r, rbx, rbp, r12, r13, r14, r15; push %\\r; .endr; mov %rsp, (%rdi); mov %rsi, %rsp;"
__asm__(LEAVE("switch_fiber") ".irp r, r15, r14, r13, r12, rbp, rbx; pop %\\r; .endr; ret");
__asm__(LEAVE("start_fiber") "call *%rdx");
#endif

void counted(void);
void other(void);

APART void give_way(int from, int to)
{
    struct context *next = &contexts[to];
    int has_started = next->has_started;
    contexts[from].has_started = next->has_started = 1;
    if (method == 'j') {
        if (!_setjmp(contexts[from].place)) {
            if (has_started)
                _longjmp(next->place, 1);
            setcontext(&next->saved);
        }
#ifdef __x86_64__
    } else if (method == 'f' && has_started) {
        switch_fiber(&contexts[from].stack_pointer, next->stack_pointer);
    } else if (method == 'f') {
        start_fiber(&contexts[from].stack_pointer, stacks[to] + STACK_BYTES,
                    to == 1 ? counted : other);
#endif
    } else {
        swapcontext(&contexts[from].saved, &next->saved);
    }
    sum++;
}

static sigjmp_buf escape;

static void leave_handler(int number)
{
    siglongjmp(escape, number);
}

APART void counted(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        TAKT_BEGIN("round");
        give_way(1, 0);
        if (method == 's' && !sigsetjmp(escape, 1))
            raise(SIGUSR1);
        for (long i = 0; i < spins; i++)
            counted_spin();
        TAKT_END();
    }
    if (method == 'j' || method == 'f')
        give_way(1, 0);
}

APART void other(void)
{
    for (;;) {
        give_way(2, 0);
        other_spin();
    }
}

APART void *run_round(void *unused)
{
    give_way(0, 1);
    main_spin();
    give_way(0, 2);
    return unused;
}

int main(int count, char **arguments)
{
    if (count < 2)
        return 1;
    method = arguments[1][0];
    spins = strtol(arguments[1] + 1, NULL, 10);
    signal(SIGUSR1, leave_handler);
    for (int i = 1; i < 3; i++) {
        ucontext_t *saved = &contexts[i].saved;
        getcontext(saved);
        saved->uc_stack = (stack_t){.ss_sp = stacks[i], .ss_size = STACK_BYTES};
        saved->uc_link = &contexts[0].saved;
        makecontext(saved, i == 1 ? counted : other, 0);
    }
    for (int round = 0; round <= ROUNDS; round++) {
        pthread_t thread;
        if (method == 'p' && round == ROUNDS / 2 && fork())
            return wait(NULL) < 0;
        if (method != 't')
            run_round(NULL);
        else if (pthread_create(&thread, NULL, run_round, NULL) || pthread_join(thread, NULL))
            return 1;
    }
}
