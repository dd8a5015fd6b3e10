/* A thread's place in its trace, and what the driver's own files share. */
#ifndef TAKT_SIM_DRIVER_WALKER_H
#define TAKT_SIM_DRIVER_WALKER_H

#include "sim/context/call_stack.h"
#include "sim/context/coroutines.h"
#include "sim/driver/kernel_charges.h"
#include "sim/driver/simulation.h"
#include "sim/driver/threads.h"

enum {
    /* Small enough to stay in the host's L1 cache while it is walked. */
    PIECE_WORDS = 1024,
    LATE_BLOCKS = 512,
    /* A block's execution with more accesses than this loses the rest. */
    LONGEST_EXECUTION = 1 << 18,
    LAST_INSTRUCTION = UINT16_MAX, /* of a block, whatever its length */
};

/* Each start is the index of a block word, and so is `*end`. */
struct stretch {
    uint64_t *words;
    const uint32_t *start, *end;
};

/* From one block to the next, after so many of the thread's instructions. */
struct call_step {
    const struct code_block *from;
    uint64_t instructions;
    const struct code_block *to;
};

/* The thread has set its stack pointer, and its next jump or return will tell to what end. */
struct stack_switch {
    size_t depth;             /* of its stack; 0 if there is no switch */
    uint64_t restored;        /* an address that its registers came from; 0 if that is not known */
    struct context_key saved; /* where the former ones went */
};

struct walker {
    struct simulated_thread *simulated;
    void *engine_thread;
    unsigned number;
    bool is_plain; /* it needs no selection and no observer */
    size_t previous;
    bool was_counted;        /* that block */
    struct call_stack stack; /* its floor is the selected call's depth; 0 outside the selection */
    uint32_t staying;        /* the routine whose blocks would not change the stack, if any */
    uint32_t shown;          /* how many of its frames are counted, and so in the log */
    uint64_t instructions;   /* counted so far */
    uint64_t outside;        /* not counted */
    struct open_regions where;
    struct process_stacks *stacks;
    struct stack_switch switching;
    struct context_key key;   /* of its stack, as it was resumed */
    struct context_key saved; /* where it last saved its registers since, as in setjmp */
    uint64_t left_key;        /* of the last stack that it left */
    unsigned marks_at_move;   /* that were open at its latest call on a new stack */
    bool has_switched, runs_scheduler;
    bool is_helping; /* it is a worker of OpenMP's, or inside a parallel region */
    bool may_switch; /* false only if it has not switched, and is not switching */
    /* Its own counted executions, by block, and the blocks that have any. Not in the first thread.
     */
    uint64_t *executions;
    size_t execution_bytes;
    GArray *ran;
    bool is_forked;
    bool is_woven;                 /* with its siblings, by the engine */
    struct process_memory *memory; /* NULL if the kernel is left out */
    const uint64_t *sound_until;   /* the words in hand cause no fault before here */
    GArray *owed;                  /* of struct kernel_charge, for the block in hand */
    GHashTable *files;             /* the trace's numbers, to its own in order of use; or NULL */
    uint64_t written_stream;       /* 1 more than its id, unless it has read from one since */
    const struct context_account *part; /* that ran last, if regions cut or held its block */
    struct mark_listener listener;
    GArray *unfinished;                    /* the last block word so far, and its accesses */
    uint32_t novelty, lately[LATE_BLOCKS]; /* these decide only whether it fetches ahead */
    struct thread_ties ties;
};

static inline struct code_block *block_numbered(const struct simulation *simulation, size_t number)
{
    return simulation->code.blocks->pdata[number];
}

static inline struct visited_block *visits_of(const struct simulation *simulation, bool is_counted)
{
    return (struct visited_block *)simulation->visits[is_counted]->data;
}

static inline bool walker_selects(const struct simulation *simulation, const struct walker *walker,
                                  const struct code_block *block)
{
    const struct selection *selection = simulation->code.selection;
    return (!selection->only_main || block->object->is_main) &&
           ((!selection->functions[0] && !selection->region_count) || walker->stack.floor ||
            walker->where.region_set->is_selected || walker->ties.lender.is_selected);
}

/* Whether the code that it ran last is. */
static inline bool walker_is_counted(const struct walker *walker)
{
    return walker->part ? walker->part->is_counted : walker->was_counted;
}

/* Walks the words, but for the last block and its accesses, of which more may come. */
void walker_consume(struct simulation *simulation, struct walker *walker, const uint64_t *words,
                    size_t count);
void walker_finish_block(struct simulation *simulation, struct walker *walker);

/* Follows a step that may change the stack, and with it the selection. `from` is NULL at first. */
void walker_follow_calls(struct simulation *simulation, struct walker *walker,
                         const struct code_block *from, const struct code_block *to,
                         const uint64_t *accesses);

/* The same for up to PIECE_WORDS steps of a plain walker that has no engine and no accesses. It
 * leaves the walker's `instructions` at any of theirs. */
void walker_follow_steps(struct simulation *simulation, struct walker *walker,
                         const struct call_step *steps, size_t count);

/* The two halves of walker_follow_calls, between which a thread may cross bounds. The second also
 * follows each crossing, without `has_stepped`, and must be followed by an execution. */
void walker_step_calls(struct simulation *simulation, struct walker *walker,
                       const struct code_block *from, const struct code_block *to,
                       const uint64_t *accesses);
void walker_log_place(const struct simulation *simulation, struct walker *walker,
                      const struct code_block *block, bool has_stepped);

/* Follows walker_step_calls, if `has_stepped`. Runs the block if regions hold it or cut it, and
 * returns whether it did. It may change the accesses. */
bool walker_step_in_regions(struct simulation *simulation, struct walker *walker, size_t number,
                            uint64_t *accesses, bool has_stepped);

/* Adds to the thread's own counts. */
void walker_count(struct walker *walker, const struct code_block *block, uint64_t executions);

/* Tells the observers of the latest block, of which `event` says how it was counted. */
void walker_show(struct simulation *simulation, const struct walker *walker, size_t number,
                 struct block_event event);

void walker_send_mark(const struct simulation *simulation, struct walker *walker, uint64_t meaning);

/* Tells the log of the stack's calls, when it has none open. */
void walker_announce_calls(const struct simulation *simulation, struct walker *walker,
                           uint64_t flags);

/* Follows the step to a block that `switches` or `saves`. */
void walker_note_context(struct walker *walker, const struct code_block *block,
                         const uint64_t *accesses);

/* Takes the place of call_stack_step, if the step has to do with another stack. Returns whether. */
bool walker_step_stacks(struct simulation *simulation, struct walker *walker,
                        const struct code_block *from, const struct code_block *to);

/* `parent` is NULL but for a forked child. */
void walker_join_process(struct simulation *simulation, struct walker *walker, unsigned process,
                         const struct walker *parent);
void walker_leave_process(struct simulation *simulation, struct walker *walker);

/* A forked child is inside the calls of its parent, and so inside the selection if that was. */
void walker_inherit_calls(struct simulation *simulation, struct walker *child,
                          const struct walker *parent);

/* `parent` is NULL but for a forked child. */
void walker_join_memory(struct simulation *simulation, struct walker *walker, unsigned process,
                        const struct walker *parent);
void walker_leave_memory(struct simulation *simulation, struct walker *walker);

/* Returns the first block that may fault, or the stretch's end. */
const uint32_t *walker_find_fault(const struct simulation *simulation, struct walker *walker,
                                  struct stretch stretch);

/* For one block's words, before it runs. The faults are owed until `walker_pay`. */
void walker_take_faults(struct simulation *simulation, struct walker *walker, const uint64_t *words,
                        const uint64_t *end);

/* Charges what the block's instructions from `first` up to `end` owe, just after they ran. */
void walker_pay(struct simulation *simulation, struct walker *walker, unsigned first, unsigned end);

/* `feed` is the image's, and NULL until that has started a thread. */
void walker_join_weave(const struct simulation *simulation, struct walker *walker,
                       struct weave_feed **feed);
void walker_tell_call(const struct simulation *simulation, struct walker *walker,
                      struct weave_feed **feed, const struct system_call *call);

/* Does nothing unless the thread is woven. */
void walker_tell(const struct simulation *simulation, const struct walker *walker,
                 enum thread_news news, uint64_t value);

void walker_make_call(struct simulation *simulation, struct walker *walker,
                      const struct system_call *traced);

#endif
