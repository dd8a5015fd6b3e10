#include "views/export/shares.h"

#include <glib.h>

uint64_t shares_take_evenly(struct shares *shares, uint64_t amount, share_taker *take,
                            void *context)
{
    uint64_t wanted = MIN(amount, shares->total), seen = 0, taken = 0;
    for (size_t line = shares->first; line < shares->count && taken < wanted; line++) {
        /* Rounding the running sum, and not each part, loses nothing. */
        seen += shares->left[line];
        uint64_t part = (uint64_t)((unsigned __int128)seen * wanted / shares->total) - taken;
        shares->left[line] -= part;
        taken += part;
        if (part)
            take(context, line, part);
    }
    shares->total -= taken;
    return amount - taken;
}

uint64_t shares_take_in_order(struct shares *shares, uint64_t amount, share_taker *take,
                              void *context)
{
    while (amount && shares->total) {
        uint64_t *left = &shares->left[shares->first];
        uint64_t part = MIN(amount, *left);
        *left -= part;
        shares->total -= part;
        amount -= part;
        if (part)
            take(context, shares->first, part);
        if (*left == 0)
            shares->first++;
    }
    return amount;
}
