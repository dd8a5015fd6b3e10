#include "sim/engine/turns.h"

static void free_history(void *freed)
{
    struct block_history *history = freed;
    for (size_t i = 0; i < G_N_ELEMENTS(history->parts); i++)
        g_free(history->parts[i].pairings);
    g_free(history);
}

static void free_shelf(void *shelf)
{
    if (shelf)
        g_hash_table_unref(shelf);
}

void turns_init(struct turns *turns)
{
    for (unsigned side = 0; side < 2; side++)
        turns->owners[side] = g_array_new(false, true, sizeof(unsigned));
    turns->shelves = g_ptr_array_new_with_free_func(free_shelf);
}

void turns_clear(struct turns *turns)
{
    for (unsigned side = 0; side < 2; side++)
        g_array_unref(turns->owners[side]);
    g_ptr_array_unref(turns->shelves);
}

void turns_add_block(struct turns *turns)
{
    for (unsigned side = 0; side < 2; side++)
        g_array_set_size(turns->owners[side], turns->owners[side]->len + 1);
}

void turns_add_thread(struct turns *turns)
{
    g_ptr_array_add(turns->shelves, g_hash_table_new_full(NULL, NULL, NULL, free_history));
}

void turns_end_thread(struct turns *turns, unsigned thread)
{
    g_clear_pointer(&turns->shelves->pdata[thread], free_shelf);
}

void turns_hand_over(struct turns *turns, struct engine *engine, void *prepared, unsigned *owner,
                     unsigned thread)
{
    GHashTable *former = turns->shelves->pdata[*owner];
    *owner = thread;
    if (!engine || !engine->swap_history)
        return;
    void *history = NULL;
    if (!g_hash_table_steal_extended(turns->shelves->pdata[thread], prepared, NULL, &history))
        history = g_new0(struct block_history, 1);
    engine->swap_history(prepared, history);
    if (former)
        g_hash_table_insert(former, prepared, history);
    else
        free_history(history);
}
