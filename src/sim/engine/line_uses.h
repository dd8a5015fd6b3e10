/* Who fights over which cache lines: what the weave records of each contended line, from the line's
 * first miss on. Code outside the selection is recorded too, as it may be the other party. */
#ifndef TAKT_SIM_ENGINE_LINE_USES_H
#define TAKT_SIM_ENGINE_LINE_USES_H

#include "sim/code/code.h"

enum {
    /* In one image. Beyond it, the lines that have lost the fewest cycles are forgotten. */
    MAX_LINE_USES = 1 << 15
};

/* One instruction's accesses to one line, in one thread. Blocks overlap, so an instruction may have
 * several. */
struct line_use {
    uint64_t line;   /* the address of its first byte */
    unsigned thread; /* its index in the simulation's threads, which gives its process */
    unsigned image;  /* the thread that started the others; equal where addresses mean the same */
    const struct code_block *block;
    unsigned instruction;            /* its index in that */
    bool is_counted;                 /* it ran inside the selection */
    uint64_t loads, stores, atomics; /* an atomic counts only as that */
    /* A bit for each 64th of the line, which is a byte if that has 64. */
    uint64_t bytes_read, bytes_written;
    uint64_t misses;
    uint64_t cycles; /* for which those waited for the line; other work may have overlapped them */
};

struct line_uses;

struct line_uses *line_uses_new(void);

/* Frees it, after adding its uses to the array, unless that is NULL. */
void line_uses_close(struct line_uses *table, GArray *into);

/* The use that is like `key`, whose counts are zeros. It is good until the next call. */
struct line_use *line_uses_find(struct line_uses *table, const struct line_use *key);

#endif
