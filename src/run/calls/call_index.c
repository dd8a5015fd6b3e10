#include "run/calls/call_index.h"

#include "base/huge_pages.h"

#include <glib.h>

enum {
    FIRST_BITS = 10
};

void call_index_init(struct call_index *index)
{
    *index = (struct call_index){g_new0(struct call_slot, 1 << FIRST_BITS), 0, FIRST_BITS};
}

void call_index_clear(struct call_index *index)
{
    g_free(index->slots);
}

void call_index_add(struct call_index *index, struct call_slot slot)
{
    *call_index_find(index, slot.key) = slot;
    size_t size = (size_t)1 << index->bits;
    if (++index->count < size / 2)
        return;
    struct call_slot *old = index->slots;
    index->slots = prefer_huge_pages(g_new0(struct call_slot, 2 * size), 2 * size * sizeof *old);
    index->bits++;
    for (size_t i = 0; i < size; i++)
        if (old[i].key)
            *call_index_find(index, old[i].key) = old[i];
    g_free(old);
}
