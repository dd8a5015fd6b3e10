/* A table of the program's own mappings. Look-ups and changes take logarithmic time. */
#ifndef TAKT_TRACE_RUNTIME_REGIONS_H
#define TAKT_TRACE_RUNTIME_REGIONS_H

#include <stdbool.h>
#include <stdint.h>

struct region {
    uint64_t start, end;
    uint8_t protection; /* that the program asked for */
    bool is_shared;
    bool may_hold_code;  /* it is executable, or has been */
    bool is_unforked;    /* by MADV_DONTFORK */
    uint64_t attachment; /* where its System V segment starts, or 0 */
};

/* Each replaces whatever was there. */
void regions_put(struct region region);
void regions_remove(uint64_t start, uint64_t end);

/* The region that holds the address, or NULL. It lasts until the next change. */
const struct region *regions_at(uint64_t address);

/* Gives the first region in the range, cut to fit it. False if there is none. */
bool regions_first(uint64_t start, uint64_t end, struct region *part);

#define FOR_EACH_REGION(part, from, to)                                                            \
    for (struct region part = {.end = (from)}; regions_first((part).end, to, &(part));)

/* The end of the highest stretch of `bytes` within the bounds that holds no region, or 0. */
uint64_t regions_highest_gap(uint64_t low, uint64_t high, uint64_t bytes);

#endif
