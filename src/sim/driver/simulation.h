/* The one driver of the engines. It walks a trace, counts each block's executions, follows the
 * selection, and feeds an engine. */
#ifndef TAKT_SIM_DRIVER_SIMULATION_H
#define TAKT_SIM_DRIVER_SIMULATION_H

#include "sim/code/code.h"
#include "sim/context/doubts.h"
#include "sim/context/open_regions.h"
#include "sim/driver/block_observer.h"
#include "sim/engine/engine.h"
#include "sim/engine/line_uses.h"
#include "sim/engine/lockstep.h"

/* What a block cost in one context: outside the selection, or inside it with some regions open. */
struct block_account {
    void *counters; /* the engine's; NULL until the block has run */
    uint64_t executions;
    struct code_block *block;
};

/* The two contexts with no open region are in arrays, with all that most steps need of the block.
 */
struct visited_block {
    struct block_account account;
    uint32_t routine; /* or UINT32_MAX if every step to it must be followed */
    uint16_t count;
    int8_t stays;         /* all ones, or 0 if the block `leaves` */
    bool is_followed : 1; /* a step to it or from it may change the stack */
    bool enters : 1;
    bool only_repeats : 1; /* it is a repeated string instruction alone */
};

/* The others are in a hash table, as are the parts of a block that a region's bound cuts. */
struct context_account {
    struct block_account account;
    unsigned region_set; /* 0 if it is not counted */
    bool is_counted;
};

/* Gives each thread the listener for its marks (sim/context/call_mark.h). */
struct call_observer {
    struct mark_listener (*listen)(void *context, unsigned thread);
    void *context;
};

struct simulated_thread {
    struct thread_counters counters;
    uint64_t kernel_cycles, page_faults;
    unsigned process;
    const struct image_layout *layout;   /* NULL if the kernel is left out */
    struct schedule_thread *schedule;    /* NULL unless the simulation has a schedule */
    struct mark_listener listener;       /* that hears its marks after that */
    const struct code_block *last_block; /* once it has ended; NULL if it ran none */
    /* Once it has ended. Left at zero for the first thread, which ran all that no other did. */
    struct costs counts;
};

struct simulation {
    struct code code;
    struct engine *engine; /* NULL to count only */
    GArray *visits[2];  /* of struct visited_block, by number: outside the selection, and inside */
    GPtrArray *threads; /* of struct simulated_thread */
    bool *entered;      /* for each selected function, whether it ran */
    GArray *observers;  /* of struct block_observer */
    struct lockstep *lockstep;  /* NULL unless there is one */
    struct call_observer calls; /* all zeros if there is none */
    GHashTable *processes;      /* each one's number, to the stacks that its threads share */
    uint64_t suspensions;       /* of coroutines, so far */
    const struct cpu *kernel;   /* whose description prices the kernel; NULL if that is left out */
    GHashTable *memories;       /* each process's number, to its latest image's memory */
    GHashTable *programs;       /* the files that have been executed */
    GPtrArray *layouts;         /* of every image */
    GHashTable *kernel_charges;
    GArray *line_uses; /* of struct line_use, in no order; whole once the engine has finished */
    struct schedule *schedule;    /* NULL unless the elapsed time is wanted */
    GHashTable *traced_processes; /* by number */
    struct streams *streams;
    bool is_unordered; /* the trace does not tell how its threads waited for each other */
    struct doubts doubts, doubts_if_unordered;
    struct region_sets region_sets;
    GPtrArray *accounts; /* of struct context_account */
    GHashTable *accounts_by_key;
    GHashTable *cuts; /* a block's number and a count, to the number of so much of that block */
    uint64_t max_instructions, instructions; /* that are counted; the first is 0 for no limit */
    bool has_enough;                         /* it is reached, and the rest is dropped */
    bool has_one_core;                       /* so no thread wakes on another */
    bool damaged;
    uint64_t *words; /* a private copy of the piece of trace in hand */
};

/* Takes over `engine`; the other arguments must outlive it. */
struct simulation *simulation_new(struct decode_cache *decoder, struct engine *engine,
                                  const struct selection *selection, const char *main_path,
                                  const char *sysroot);
void simulation_free(struct simulation *simulation);

/* Must come before the trace does. */
void simulation_observe(struct simulation *simulation, struct block_observer block_observer);

/* Likewise. Its listeners must outlive the engine. */
void simulation_observe_calls(struct simulation *simulation, struct call_observer observer);

/* Likewise. The trace must have system calls and accesses, and the engine caches. */
void simulation_include_kernel(struct simulation *simulation, const struct cpu *cpu);

/* Likewise, after that. Keeps a schedule of the threads' waits. */
void simulation_keep_schedule(struct simulation *simulation);

/* Whether work that may be the subject's (sim/context/doubts.h) is left out of the instructions
 * that were `counted` for it. */
bool simulation_doubts(const struct simulation *simulation, unsigned subject, uint64_t counted);

/* What is mapped by now causes no more faults, as if it had all been used before. */
void simulation_populate_memory(struct simulation *simulation);

/* What it counts. Ask while it has its engine. */
metric_set simulation_metrics(const struct simulation *simulation);

/* Frees the engine early, once its counters have been read. */
void simulation_drop_engine(struct simulation *simulation);

struct trace_sink simulation_sink(struct simulation *simulation);

/* As the sink's `define_block`, for the latest block that `code` has defined. */
void simulation_add_block(struct simulation *simulation, struct code_block *block);

/* Of one of the sink's threads, whose latest block must be whole. */
uint64_t simulation_cycles_so_far(struct simulation *simulation, void *thread);

/* Adds what follows from the number of times that a block's instruction ran. */
void simulation_count(const struct code_block *block, unsigned index, uint64_t executions,
                      struct costs *costs);

#endif
