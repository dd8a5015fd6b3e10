/* Runs x86-64 code on the host's own processor, from copies that also write its trace. One thread
 * at a time may be in any of these functions. */
#ifndef TAKT_TRACE_TRANSLATOR_TRANSLATOR_H
#define TAKT_TRACE_TRANSLATOR_TRANSLATOR_H

#include "trace/translator/guest_state.h"

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>

enum {
    TRANSLATOR_MAX_BUDGET = 1 << 15
};

enum code_access {
    CODE_ABSENT, /* not mapped, or not executable */
    CODE_FIXED,  /* it cannot change without a call of translator_suspend or translator_forget */
    CODE_MUTABLE /* writable or shared, so its copies check it each time that they run */
};

struct translator_setup {
    enum code_access (*access_at)(uint64_t address); /* executable pages must be readable */
    uint64_t xcr0;        /* the components that the program is told of */
    unsigned xsave_bytes; /* what they take */
    bool answers_random;  /* rdrand and rdseed stop the thread */
};

enum stop_reason {
    STOP_BUDGET,
    STOP_SYSCALL, /* this and those up to STOP_RANDOM are counted, and `rip` is past them */
    STOP_SPIN,    /* after `pause`, or once round a loop that cannot end by itself */
    STOP_CPUID,
    STOP_XGETBV,
    STOP_RDTSC,
    STOP_RDTSCP,
    STOP_RDPID,
    STOP_XSAVE, /* this and the next have run, in a program that uses AVX-512 untold */
    STOP_XRSTOR,
    STOP_RANDOM,
    STOP_FETCH,       /* as the next, but it takes the page not to be mapped */
    STOP_FAULT,       /* the state is that which the kernel would show to a handler */
    STOP_UNSUPPORTED, /* at `rip` */
};

struct stop {
    enum stop_reason reason;
    uint32_t instructions; /* that ran */
    uint8_t gpr, bytes;    /* where STOP_RDPID and STOP_RANDOM leave their result */
    uint64_t area;         /* of STOP_XSAVE and STOP_XRSTOR */
    const char *mnemonic;  /* of STOP_UNSUPPORTED */
    struct fault {
        siginfo_t info;
        uint64_t trap, error_code, address, resume_flag;
    } fault;
};

/* Returns false, with errno, if there is no memory for the copies. */
bool translator_prepare(const struct translator_setup *setup);

/* As a program starts, but for `rip` and the stack pointer. */
void translator_clear_state(struct guest_state *state);

/* Runs whole blocks, and adds their words to the calling thread's stream. Once `budget`
 * instructions are spent, it stops at the first branch that is indirect, goes back, or leaves its
 * page. */
void translator_run(struct guest_state *state, uint32_t budget, struct stop *stop);

/* Whether STOP_SPIN is wanted. */
void translator_stop_at_spins(bool stops);

/* The latest block's last instruction, at `address`, is to run again, so it does not count. */
void translator_take_back(uint64_t address);

/* For the handler of a signal that an instruction raised. If that was the program's, the handler's
 * return makes translator_run go on. */
bool translator_catch(const siginfo_t *info, ucontext_t *context);

/* The code in this range may have changed: by its protection, or else by being mapped anew. */
void translator_suspend(uint64_t address, uint64_t bytes);
void translator_forget(uint64_t address, uint64_t bytes);

/* From now on, this hears of each store before translator_run returns. */
void translator_watch_stores(void (*watch)(uint64_t address, uint64_t bytes));

#endif
