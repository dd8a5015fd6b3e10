/* The processes of a run: who started whom, what each ran, how it ended, and what could not be
 * traced. */
#ifndef TAKT_RECORD_FAMILY_H
#define TAKT_RECORD_FAMILY_H

#include "profile/ending.h"

#include <glib.h>

struct family_member {
    unsigned parent; /* the first process is its own */
    char *command;   /* what it ran last: words with spaces between, cut if they are long */
    struct ending ending;
};

struct family {
    GArray *processes;       /* of struct family_member, in order of starting */
    unsigned added_threads;  /* besides the first of each program in each process */
    unsigned lost;           /* programs that were exec'd, and ran untraced */
    char *first_loss;        /* the reason for the first of them */
    guint64 unplaced_faults; /* whose blocks count whole */
    bool was_killed;         /* by takt, which ended all that still ran */
};

struct family *family_new(char *const *first_arguments);
void family_free(struct family *family);

struct family_member *family_member(const struct family *family, unsigned process);

/* Returns the child's number. */
unsigned family_fork(struct family *family, unsigned parent);

/* Frees `arguments`. */
void family_exec(struct family *family, unsigned process, char **arguments);

void family_lose(struct family *family, const char *reason);

#endif
