/* The stacks of one process that no thread is running on: coroutines, fibers and goroutines.
 *
 * Many may wait at the same place in the code. What tells them apart is their key: the addresses
 * where their registers are kept. Unlike the stack pointer, it stays when Go moves a stack. */
#ifndef TAKT_SIM_CONTEXT_COROUTINES_H
#define TAKT_SIM_CONTEXT_COROUTINES_H

#include "sim/context/call_stack.h"
#include "sim/context/open_regions.h"

/* All zeros if it is not known. */
struct context_key {
    uint64_t first, last;
};

struct coroutine {
    struct call_stack stack;
    struct open_regions where;
    struct context_key key;
    uint32_t number; /* in the call log; 0 if that has not heard of its calls */
};

struct coroutines;

/* A forked child starts with copies of its `parent`'s; otherwise that is NULL. */
struct coroutines *coroutines_new(const struct coroutines *parent,
                                  const struct region_sets *region_sets);
void coroutines_free(struct coroutines *set);

/* The key of the stack that a thread started on, until its real one is known. */
uint64_t coroutines_key_of_thread(unsigned thread);

/* Takes over the coroutine, and returns the start of the key that it now has. */
uint64_t coroutines_add(struct coroutines *set, struct coroutine coroutine);

/* What is known of a switch. */
struct resumption {
    const struct code_block *to;
    uint64_t key;       /* that it read; 0 if it is not known */
    uint64_t likeliest; /* the key to try first, if none is near that */
    bool is_return;     /* so it goes on after a call that is in progress */
    /* The thread's own stack and its key, if it could as well go on there. Otherwise NULL. */
    const struct call_stack *own;
    struct context_key own_key;
};

/* Removes the one that the switch goes to. Returns false if it is to none of them. */
bool coroutines_take(struct coroutines *set, const struct resumption *resumption,
                     struct coroutine *taken);

/* Nothing tells that a coroutine has ended. This removes the oldest of those whose key has passed
 * to another, if they are too many; or any one, under `is_ending`. */
bool coroutines_take_abandoned(struct coroutines *set, bool is_ending, struct coroutine *taken);

/* Whether its key is real, and was not made up for it. */
bool coroutine_has_address(const struct coroutine *coroutine);

void coroutine_clear(struct coroutine *coroutine);

#endif
