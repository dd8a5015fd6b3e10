/* How a run's threads and processes depend on each other. Private to this folder.
 *
 * walker_turns.c follows one image's threads, and walker_processes.c and walker_streams.c what
 * passes between processes; each gives the schedule its steps. walker_helpers.c decides whose work
 * a thread is doing. */
#ifndef TAKT_SIM_DRIVER_THREADS_H
#define TAKT_SIM_DRIVER_THREADS_H

#include "sim/driver/simulation.h"
#include "sim/schedule/steps.h"

struct streams;
struct walker;

/* On whose behalf a thread runs. All zeros for nobody's. */
struct work_owner {
    bool is_selected;
    const struct region_set *regions;
};

/* Instructions: those that were not counted, and all. */
struct progress {
    uint64_t outside, executed;
};

/* A place that a thread has passed, as a value of its own count. */
struct milestone {
    uint32_t count;
    uint64_t value;
};

/* What is known of a CALL_POST. */
struct post {
    uint64_t number;
    struct milestone milestone;
    bool is_counted, is_pooled, is_end;
    unsigned thread, parallel_depth;
    struct work_owner owner;
    struct progress lately; /* the thread's, since it last woke */
};

/* The threads of one program image. */
struct thread_group {
    unsigned size;
    bool has_ended;
    GQueue runnable;   /* of struct walker: those not blocked; last, the one that ran last */
    uint64_t stops;    /* how often one has blocked or ended */
    GHashTable *posts; /* the latest, by number */
    GQueue post_order;
    GHashTable *unjoined; /* the address of an ended thread's id, to the milestone of its end */
    uint64_t unjoined_filter;
    GArray *ends;             /* of struct milestone: those of the threads that have exited */
    GPtrArray *masters;       /* of struct walker: those inside an OpenMP parallel region */
    struct progress progress; /* of all but OpenMP's workers, up to each one's latest record */
};

struct traced_process {
    struct traced_process *parent;
    struct thread_group *group; /* its latest image's, while that has threads */
    unsigned images, reaped;
    uint32_t images_ended, ended, children_ended; /* counts in the schedule */
    GHashTable *children;                         /* by process id */
    GHashTable *written_pipes;                    /* since it last closed them */
};

/* One thread's ties to the others. */
struct thread_ties {
    struct traced_process *process; /* NULL until it is placed */
    struct thread_group *group;
    GList runnable; /* its link in the group's queue; `data` is NULL while it is blocked */
    uint64_t milestones;
    bool is_ordered;             /* its start is known */
    bool was_woken;              /* by another thread, in the call whose record is to come */
    enum call_class latest_call; /* but for turns and links */
    struct traced_process *latest_child;
    bool has_polled_child; /* and found none ended, since it last slept */
    uint64_t id_address;   /* that is cleared as it ends */

    uint64_t stops_at_block;
    size_t sleep_block; /* that made its latest sleep beside another thread's work, plus 1 */
    bool seems_to_poll;

    struct work_owner lender;  /* whose work it does, besides its own */
    size_t lent_depth;         /* of the frame with which that ends; 0 if none does */
    bool is_pooled;            /* it is one of OpenMP's workers */
    unsigned master, level;    /* the thread that started it, and in which nested region */
    GArray *parallel;          /* the regions that it is master of, the innermost last; or NULL */
    struct work_owner waker;   /* whose work it may have been doing since it was woken */
    struct work_owner sleeper; /* whose it was doing at that time */
    struct work_owner spinner; /* whose it was doing as it gave up its turn to spin */
    struct progress reported, at_wake, group_at_block, group_at_spin;
};

/* In walker_turns.c. Without a schedule, the first three do nothing. */
void walker_add_step(struct simulation *simulation, struct walker *walker, struct step step);
struct milestone walker_pass_milestone(struct simulation *simulation, struct walker *walker);
void walker_await_milestone(struct simulation *simulation, struct walker *walker,
                            struct milestone milestone);

/* Returns what the engine should tell the thread's marks to, in place of the walker's listener. */
struct mark_listener walker_start_schedule(struct simulation *simulation, struct walker *walker);

void walker_join_group(struct walker *walker);
void walker_take_turn_record(struct simulation *simulation, struct walker *walker,
                             const struct system_call *call);
void walker_sleep(struct simulation *simulation, struct walker *walker,
                  const struct system_call *call);

/* As walker_consume, for a thread that may have others beside it. */
void walker_consume_in_turn(struct simulation *simulation, struct walker *walker,
                            const uint64_t *words, size_t count);

/* Returns whether its image ends with it. */
bool walker_leave_group(struct simulation *simulation, struct walker *walker);

/* In walker_processes.c. `parent` is NULL but for a forked child. */
GHashTable *traced_processes_new(void);
void walker_tie(struct simulation *simulation, struct walker *walker, unsigned number,
                struct walker *parent);
void walker_untie(struct simulation *simulation, struct walker *walker);

/* These two stand around the pricing of each record. */
void walker_begin_call(struct simulation *simulation, struct walker *walker,
                       const struct system_call *call);
void walker_end_call(struct simulation *simulation, struct walker *walker,
                     const struct system_call *call);

/* In walker_streams.c; they need a schedule. */
void streams_free(struct streams *streams);
void walker_link_socket(struct simulation *simulation, const struct system_call *link);
void walker_use_stream(struct simulation *simulation, struct walker *walker,
                       const struct system_call *call);
void walker_close_pipes(struct simulation *simulation, struct walker *walker);

/* In walker_helpers.c. The first comes before each record, and as the thread ends. */
void walker_report_progress(struct simulation *simulation, struct walker *walker);
void walker_describe_post(struct walker *walker, struct post *post);
void walker_start_from(struct simulation *simulation, struct walker *walker,
                       const struct post *post);
void walker_wake_from(struct simulation *simulation, struct walker *walker,
                      const struct post *post);
void walker_block(struct walker *walker);
void walker_spin(struct walker *walker);

/* The thread starts or wakes another, which would be lost from sight in a trace without turns. */
void walker_may_hand_over(struct simulation *simulation, const struct walker *walker);

/* Follows a step of the stack, to a block with a role or in a thread that `is_helping`. */
void walker_follow_helpers(struct simulation *simulation, struct walker *walker,
                           const struct code_block *from, const struct code_block *to);
void walker_leave_helpers(struct simulation *simulation, struct walker *walker);

#endif
