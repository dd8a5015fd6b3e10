/* A profile knows a function's cost by stack and by line, but not by both. This deals the lines'
 * costs out to the stacks, so that each stack and each line keeps its exact total. */
#ifndef TAKT_VIEWS_EXPORT_SHARES_H
#define TAKT_VIEWS_EXPORT_SHARES_H

#include <stddef.h>
#include <stdint.h>

struct shares {
    uint64_t *left; /* of each line's cost */
    size_t count;
    uint64_t total; /* of `left` */
    size_t first;   /* the lines before it have nothing left */
};

typedef void share_taker(void *context, size_t line, uint64_t amount);

/* Each takes `amount`, or all that is left if that is less, and returns what it could not take. The
 * first takes from all lines in proportion. The second takes from as few as it can, so that many
 * small stacks cost no more than their number. */
uint64_t shares_take_evenly(struct shares *shares, uint64_t amount, share_taker *take,
                            void *context);
uint64_t shares_take_in_order(struct shares *shares, uint64_t amount, share_taker *take,
                              void *context);

#endif
