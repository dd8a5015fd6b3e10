#include "trace/runtime/threads.h"

#include "trace/agent/ending.h"
#include "trace/agent/turns.h"
#include "trace/runtime/robust_list.h"
#include "trace/runtime/run.h"
#include "trace/runtime/signals.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    STACK_BYTES = 256 << 10,
    HANDLER_STACK_BYTES = 32 << 10,
};

THREAD_LOCAL struct thread self;
struct thread *threads;

struct birth {
    const struct thread *parent;
    const struct clone *clone;
    struct turn *turn;
    bool is_companion;
    pid_t id;
    sem_t has_started;
};

/* The kernel would do this only once the runtime's own thread is gone. */
static void end_thread(void)
{
    struct thread **link = &threads;
    while (*link != &self)
        link = &(*link)->next;
    *link = self.next;
    robust_list_release();
    signals_end_thread();
    turns_end_thread(self.clear_id);
}

static void live(void)
{
    char handler_stack[HANDLER_STACK_BYTES];
    signals_start_thread(handler_stack, sizeof handler_stack);
    run_thread();
    end_thread();
}

void threads_start(uint64_t entry, uint64_t stack_pointer)
{
    mallopt(M_ARENA_MAX, 1);
    translator_clear_state(&self.state);
    self.state.rip = entry;
    self.state.gpr[RSP] = stack_pointer;
    self.id = gettid();
    threads = &self;
    signals_prepare();
    turns_prepare(kernel_try);
    live();
    /* Without its first thread, a process has no /proc/self. */
    for (;;)
        pause();
}

/* Until the semaphore is posted, this runs on its parent's turn. */
static void *start_thread(void *data)
{
    struct birth *birth = data;
    self = (struct thread){.state = birth->parent->state,
                           .signal_mask = birth->parent->signal_mask,
                           .is_companion = birth->is_companion,
                           .next = threads};
    threads = &self;
    clone_start_child(birth->clone);
    birth->id = self.id;
    struct turn *turn = birth->turn;
    sem_post(&birth->has_started);
    turns_start_thread(turn);
    live();
    return NULL;
}

int64_t threads_clone(const struct clone *clone, bool is_companion)
{
    struct birth birth = {.parent = &self, .clone = clone, .is_companion = is_companion};
    birth.turn = turns_expect_thread();
    if (!birth.turn)
        return -EAGAIN;
    sem_init(&birth.has_started, false, 0);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    signals_block();
    pthread_t thread;
    int failure = pthread_create(&thread, &attributes, start_thread, &birth);
    while (!failure && sem_wait(&birth.has_started) != 0)
        continue;
    signals_reclaim();
    signals_release();
    pthread_attr_destroy(&attributes);
    if (failure) {
        turns_cancel_thread(birth.turn);
        return -failure;
    }
    clone_tell_parent(clone, birth.id);
    return birth.id;
}

void threads_exit_all(int status)
{
    robust_list_release_process();
    ending_note_exit(status);
    _Exit(status);
}

void threads_exit(int status)
{
    if (threads == &self && !self.next)
        threads_exit_all(status);
    self.has_ended = true;
}
