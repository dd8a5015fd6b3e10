#include "trace/live/signals.h"

#include <errno.h>
#include <signal.h>

static const int caught[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGCHLD};
enum {
    CAUGHT_COUNT = sizeof caught / sizeof *caught
};

static struct sigaction former_actions[CAUGHT_COUNT];
static sigset_t former_mask;

static struct doorbell *_Atomic known_doorbell;
static _Atomic pid_t known_program;
static atomic_bool interrupted;
static atomic_int interruption;
static atomic_uint sent_to_takt, sent_to_group; /* a bit for each signal */

/* The terminal signals its whole foreground group, but tells only a session's leader of a
 * hang-up. */
static bool went_to_group(const siginfo_t *info)
{
    return info->si_code == SI_KERNEL && (info->si_signo != SIGHUP || getsid(0) != getpid());
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    (void)context;
    int saved_errno = errno;
    bool is_from_program =
        info->si_code == SI_USER && info->si_pid != 0 && info->si_pid == known_program;
    if (number != SIGCHLD && !is_from_program) {
        interruption = number;
        interrupted = true;
        /* Before the program exists, it gets no signal but from takt. */
        atomic_fetch_or(known_program && went_to_group(info) ? &sent_to_group : &sent_to_takt,
                        1U << number);
    }
    doorbell_ring(known_doorbell);
    errno = saved_errno;
}

void signals_catch(struct doorbell *doorbell)
{
    known_doorbell = doorbell;
    known_program = 0;
    interrupted = false;
    sent_to_takt = 0;
    sent_to_group = 0;

    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    for (int i = 0; i < CAUGHT_COUNT; i++) {
        sigaction(caught[i], NULL, &former_actions[i]);
        /* What nohup ignores stays ignored; an ignored SIGCHLD would lose the exit status. */
        if (former_actions[i].sa_handler != SIG_IGN || caught[i] == SIGCHLD)
            sigaction(caught[i], &action, NULL);
    }
    sigset_t child_ended;
    sigemptyset(&child_ended);
    sigaddset(&child_ended, SIGCHLD);
    pthread_sigmask(SIG_UNBLOCK, &child_ended, &former_mask);
}

void signals_restore(void)
{
    for (int i = 0; i < CAUGHT_COUNT; i++)
        sigaction(caught[i], &former_actions[i], NULL);
    pthread_sigmask(SIG_SETMASK, &former_mask, NULL);
}

void signals_forward(pid_t program)
{
    known_program = program;
    unsigned pending = atomic_exchange(&sent_to_takt, 0);
    unsigned from_terminal = atomic_exchange(&sent_to_group, 0);
    if (from_terminal && getpgid(program) != getpgrp())
        pending |= from_terminal;
    for (int i = 0; i < CAUGHT_COUNT; i++)
        if (pending >> caught[i] & 1)
            kill(program, caught[i]);
}

bool signals_were_interrupted(void)
{
    return interrupted;
}

int signals_interruption(void)
{
    return interruption;
}

void signals_raise_interruption(void)
{
    if (interrupted)
        (void)raise(interruption);
}
