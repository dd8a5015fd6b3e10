/* The processes of a run: who started whom, what each ran, and what could not be traced. */
#ifndef TAKT_RECORD_FAMILY_H
#define TAKT_RECORD_FAMILY_H

#include <glib.h>

struct family_member {
    unsigned parent; /* the first process is its own */
    char *command;   /* its latest arguments, with spaces between, and cut if they are long */
};

struct family {
    GArray *processes;       /* of struct family_member, in order of starting */
    unsigned added_threads;  /* besides the first of each program in each process */
    unsigned lost;           /* programs that were exec'd, and ran untraced */
    char *first_loss;        /* the reason for the first of them */
    guint64 unplaced_faults; /* whose blocks count whole */
};

struct family *family_new(char *const *first_arguments);
void family_free(struct family *family);

/* Returns the child's number. */
unsigned family_fork(struct family *family, unsigned parent);

/* Frees `arguments`. */
void family_exec(struct family *family, unsigned process, char **arguments);

void family_lose(struct family *family, const char *reason);

#endif
