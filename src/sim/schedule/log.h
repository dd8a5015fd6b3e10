/* What the schedule keeps until it is solved: a few bytes for each step. Private to this folder. */
#ifndef TAKT_SIM_SCHEDULE_LOG_H
#define TAKT_SIM_SCHEDULE_LOG_H

#include "sim/schedule/steps.h"

#include <glib.h>

#define NO_THREAD UINT32_MAX

struct count_facts {
    uint64_t total;    /* that it comes to */
    uint64_t capacity; /* of the stream that it starts */
    uint32_t owner;    /* the only thread that advances it, or NO_THREAD */
    uint32_t far_end;  /* the stream whose writes this one reads: itself, for a pipe */
};

struct schedule {
    GPtrArray *threads; /* of struct schedule_thread */
    GArray *counts;     /* of struct count_facts */
};

/* A position is a thread's busy cycles, and 1 more for each entry before it. So a point tells on
 * which side of an entry it lies. */
struct schedule_thread {
    struct schedule *schedule;
    uint32_t number, own_count;
    GString *steps;
    uint64_t busy_cycles;
    bool polls;

    /* The core half's. */
    GString *entries;
    uint64_t entry_count, logged_cycles, kernel_cycles, skipped_ticks;
    struct schedule_point followed; /* last */
};

enum entry_kind {
    ENTRY_STEP,
    ENTRY_FOLLOW,
    ENTRY_SPIN,
    ENTRY_KIND_COUNT
};

struct entry {
    enum entry_kind kind;
    uint64_t work; /* cycles since the entry before */
    struct step step;
    struct schedule_point source;
    uint64_t spun; /* cycles, which follow `work` */
};

/* Start with the thread alone. */
struct log_reader {
    const struct schedule_thread *thread;
    size_t entries, steps;
};

bool log_read(struct log_reader *reader, struct entry *entry);

#endif
