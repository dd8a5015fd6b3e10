/* Walks a trace: counts each block's executions, follows the selection, and feeds an engine. */
#ifndef TAKT_SIM_DRIVER_SIMULATION_H
#define TAKT_SIM_DRIVER_SIMULATION_H

#include "sim/code/code.h"
#include "sim/context/open_regions.h"
#include "sim/driver/block_observer.h"
#include "sim/engine/engine.h"
#include "sim/engine/turns.h"

struct call_log;

/* A block, inside the selection or outside it. The engine has a form of it for each. */
struct visited_block {
    void *prepared;
    uint64_t executions;
    struct code_block *block;
    /* Copies from that, which most steps then need not touch. */
    uint32_t routine; /* or UINT32_MAX if every step to it must be followed */
    uint16_t count;
    bool is_followed; /* a step to it or from it may change the stack */
    bool leaves : 1;
    bool enters : 1;
    bool only_repeats : 1; /* it is a repeated string instruction alone */
};

/* A block inside a region, or a part of one that a region cuts. */
struct zoned_form {
    struct code_block *part;
    unsigned region_set; /* 0 if it is not counted */
    bool is_counted;
    unsigned owner;    /* the thread that ran it last */
    uint64_t credited; /* its executions that are in a thread's counts */
    struct visited_block visit;
};

struct simulated_thread {
    struct thread_counters counters;
    unsigned process;
    const struct code_block *last_block; /* once it has ended; NULL if it ran none */
    /* Once all have ended. Left at zero for the first thread, which ran all that no other did. */
    struct costs counts;
};

struct simulation {
    struct code code;
    struct engine *engine; /* NULL to count only */
    GArray *visits[2];  /* of struct visited_block, by number: outside the selection, and inside */
    GPtrArray *threads; /* of struct simulated_thread */
    unsigned running;   /* how many of those have not ended */
    bool *entered;      /* for each selected function, whether it ran */
    GArray *observers;  /* of struct watcher */
    struct call_log *calls; /* may be NULL */
    GHashTable *processes;  /* each one's number, to the stacks that its threads share */
    uint64_t suspensions;   /* of coroutines, so far */
    struct turns turns;
    struct region_sets region_sets;
    GPtrArray *forms;          /* of struct zoned_form */
    GHashTable *known_forms;   /* the same; NULL until there is one */
    GArray *timestamps, *uops; /* of the parts of the block in hand, for watchers */
    GHashTable *cuts; /* a block's number and a count, to the number of so much of that block */
    uint64_t max_instructions, instructions; /* that are counted; the first is 0 for no limit */
    bool has_enough;                         /* it is reached, and the rest is dropped */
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

/* Likewise. The log must outlive the engine. */
void simulation_log_calls(struct simulation *simulation, struct call_log *log);

/* Frees the engine early, once its tallies have been read. */
void simulation_drop_engine(struct simulation *simulation);

struct trace_sink simulation_sink(struct simulation *simulation);

/* Of one of the sink's threads, whose latest block must be whole. The engine must have
 * `ticks_so_far`. */
uint64_t simulation_cycles_so_far(struct simulation *simulation, void *thread);

/* The metrics that need no engine. */
enum {
    COUNTED_METRICS = 1U << METRIC_INSTRUCTIONS | 1U << METRIC_BRANCHES | 1U << METRIC_LOADS |
                      1U << METRIC_STORES | 1U << METRIC_SYSCALLS
};

/* Adds what follows from the number of times that a block's instruction ran. */
void simulation_count(struct engine *engine, const struct code_block *block, unsigned index,
                      uint64_t executions, struct costs *costs);

#endif
