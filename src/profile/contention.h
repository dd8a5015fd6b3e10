/* The optional tables of the cache lines that threads fight over. docs/reference/profile-format.md
 * describes them. */
#ifndef TAKT_PROFILE_CONTENTION_H
#define TAKT_PROFILE_CONTENTION_H

#include "profile/profile.h"

#include <glib.h>

struct draft;

enum memory_kind {
    MEMORY_UNKNOWN,
    MEMORY_STATIC,
    MEMORY_STACK,
    MEMORY_HEAP, /* and all else that the program mapped */
    MEMORY_KIND_COUNT
};

/* As in JSON; NULL if it is unknown. */
const char *memory_kind_name(enum memory_kind kind);

/* One instruction's accesses to a line, in one thread. It names its own code, which may lie outside
 * the selection and so be nowhere else in the profile. */
struct line_access {
    unsigned thread;
    unsigned object; /* its id in the profile; 0 if it has none */
    uint64_t address;
    uint8_t code_size;
    uint8_t code[15];
    const char *function, *file; /* a symbol and a path; each may be NULL */
    unsigned line;
    unsigned offset, bytes; /* in the line, from the first byte that it touched to the last */
    const char *variable;   /* the symbol that holds that first byte, or NULL */
    uint64_t variable_offset;
    uint64_t loads, stores, atomics, misses;
};

/* The lines of one variable or kind of memory that the same instruction misses on. Its sums cover
 * the selection; its address and accesses are those of the costliest line. */
struct contention {
    unsigned process;
    uint64_t address;
    unsigned line_bytes;
    enum memory_kind memory;
    uint64_t lines, threads;
    uint64_t misses;
    uint64_t false_misses; /* those that no other thread's use of the same bytes explains */
    uint64_t cycles;
    GArray *accesses; /* of struct line_access, the costliest first; never empty */
};

/* An empty array of struct contention, which owns their accesses. */
GArray *contentions_new(void);

/* `cpu` counts from 0. */
void contentions_write(struct draft *draft, size_t cpu, const GArray *contentions);

/* For the chosen CPU, the costliest first. Their text lives as long as the profile. */
GArray *contentions_read(struct profile *profile, struct error *error);

#endif
