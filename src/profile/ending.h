/* How a process ended. */
#ifndef TAKT_PROFILE_ENDING_H
#define TAKT_PROFILE_ENDING_H

#include <stdbool.h>

enum ending_kind {
    ENDING_UNKNOWN, /* takt ended it or lost it, or an older takt recorded it */
    ENDING_EXIT,
    ENDING_SIGNAL,
};

enum {
    MAX_EXIT_STATUS = 255,
    MAX_SIGNAL = 127,
};

struct ending {
    enum ending_kind kind;
    int number; /* the exit status, or the signal */
};

static inline bool ending_is_failure(struct ending ending)
{
    return ending.kind != ENDING_UNKNOWN && ending.number != 0;
}

/* Whether the signal tells of a fault in the process or a limit that it met. The others, such as
 * SIGPIPE and SIGTERM, are how processes tell each other that they are no longer needed. */
bool ending_is_crash(struct ending ending);

/* "./sort was ended by signal 11 (SIGSEGV, Segmentation fault)", or "grep exited with status 1 in
 * 3 processes". Free it with g_free. */
char *ending_describe(struct ending ending, const char *command, unsigned processes);

#endif
