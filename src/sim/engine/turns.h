/* An engine keeps a little of a thread's history in each block, and threads share blocks. This puts
 * a thread's own history back when it comes to a block that another ran last, so that its estimate
 * does not depend on how the threads were scheduled. */
#ifndef TAKT_SIM_ENGINE_TURNS_H
#define TAKT_SIM_ENGINE_TURNS_H

#include "sim/engine/engine.h"

#include <glib.h>

struct turns {
    GArray *owners[2];  /* of unsigned, by side of the selection and block: who ran it last */
    GPtrArray *shelves; /* by thread: its history of blocks that it does not own; NULL once ended */
};

void turns_init(struct turns *turns);
void turns_clear(struct turns *turns);

/* Blocks and threads are each numbered from 0. */
void turns_add_block(struct turns *turns);
void turns_add_thread(struct turns *turns);
void turns_end_thread(struct turns *turns, unsigned thread);

/* The thread that ran the block last. */
static inline unsigned *turns_owner(const struct turns *turns, bool is_counted, size_t block)
{
    return &g_array_index(turns->owners[is_counted], unsigned, block);
}

/* Makes `thread` the owner. `engine` may be NULL. */
void turns_hand_over(struct turns *turns, struct engine *engine, void *prepared, unsigned *owner,
                     unsigned thread);

#endif
