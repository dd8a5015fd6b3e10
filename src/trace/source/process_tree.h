/* The processes of a run: who started whom, what each ran, how it ended, and what could not be
 * traced. */
#ifndef TAKT_TRACE_SOURCE_PROCESS_TREE_H
#define TAKT_TRACE_SOURCE_PROCESS_TREE_H

#include "profile/ending.h"

#include <glib.h>

struct tree_process {
    unsigned parent; /* the first process is its own */
    char *command;   /* what it ran last: words with spaces between, cut if they are long */
    struct ending ending;
};

struct process_tree {
    GArray *processes;       /* of struct tree_process, in order of starting */
    unsigned added_threads;  /* besides the first of each program in each process */
    unsigned lost;           /* programs that were exec'd, and ran untraced */
    char *first_loss;        /* the reason for the first of them */
    guint64 unplaced_faults; /* whose blocks count whole */
    bool was_killed;         /* by takt, which ended all that still ran */
};

struct process_tree *process_tree_new(char *const *first_arguments);
void process_tree_free(struct process_tree *process_tree);

struct tree_process *tree_process(const struct process_tree *process_tree, unsigned process);

/* Returns the child's number. */
unsigned process_tree_fork(struct process_tree *process_tree, unsigned parent);

/* Frees `arguments`. */
void process_tree_exec(struct process_tree *process_tree, unsigned process, char **arguments);

void process_tree_lose(struct process_tree *process_tree, const char *reason);

#endif
