#include "sim/context/doubts.h"

enum {
    /* Waking, finding nothing to do and ending take a thread a few thousand. */
    MIN_INSTRUCTIONS = 10000,
    MIN_PERCENT = 1,
};

void doubts_clear(struct doubts *doubts)
{
    g_clear_pointer(&doubts->instructions, g_array_unref);
}

void doubts_add(struct doubts *doubts, unsigned subject, uint64_t instructions)
{
    if (!doubts->instructions)
        doubts->instructions = g_array_new(false, true, sizeof(uint64_t));
    if (subject >= doubts->instructions->len)
        g_array_set_size(doubts->instructions, subject + 1);
    uint64_t *sum = &g_array_index(doubts->instructions, uint64_t, subject);
    *sum += MIN(instructions, UINT64_MAX - *sum);
}

bool doubts_matter(const struct doubts *doubts, unsigned subject, uint64_t counted)
{
    return doubts->instructions && subject < doubts->instructions->len &&
           g_array_index(doubts->instructions, uint64_t, subject) >=
               MAX(MIN_INSTRUCTIONS, counted / 100 * MIN_PERCENT);
}
