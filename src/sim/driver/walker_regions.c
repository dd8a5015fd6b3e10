/* The walker's step in a program that has regions. It runs a block part by part, from one bound to
 * the next, each with its counters for the open regions. */
#include "sim/driver/walker.h"

#include "base/hot.h"
#include "trace/format/trace.h"

#include <string.h>

enum {
    MAX_ACCOUNTS = 1 << 21
};

static guint hash_key(const void *pointer)
{
    const struct context_account *key = pointer;
    return g_direct_hash(key->account.block) * 31 + key->region_set * 2 + key->is_counted;
}

static gboolean keys_equal(const void *first, const void *second)
{
    const struct context_account *a = first, *b = second;
    return a->account.block == b->account.block && a->region_set == b->region_set &&
           a->is_counted == b->is_counted;
}

OUT_OF_LINE static struct context_account *find_account(struct simulation *simulation,
                                                        struct context_account key)
{
    if (!simulation->accounts_by_key)
        simulation->accounts_by_key = g_hash_table_new(hash_key, keys_equal);
    struct context_account *found = g_hash_table_lookup(simulation->accounts_by_key, &key);
    if (found)
        return found;
    struct code_block *block = key.account.block;
    simulation->region_sets.is_overrun |= simulation->accounts->len >= MAX_ACCOUNTS;
    if (simulation->region_sets.is_overrun && block->recent)
        return block->recent;
    struct engine *engine = simulation->engine;
    if (engine)
        key.account.counters = engine->methods->new_counters(engine, block, key.is_counted);
    found = memcpy(arena_take(&simulation->code.arena, sizeof key), &key, sizeof key);
    g_hash_table_add(simulation->accounts_by_key, found);
    g_ptr_array_add(simulation->accounts, found);
    return found;
}

/* Returns whether it was counted. */
static bool run_part(struct simulation *simulation, struct walker *walker, struct code_block *part,
                     const uint64_t *accesses)
{
    bool is_counted = walker_selects(simulation, walker, part);
    struct context_account key = {.account.block = part,
                                  .region_set = is_counted ? walker->where.region_set->number : 0,
                                  .is_counted = is_counted};
    if (unlikely(!part->recent || !keys_equal(part->recent, &key)))
        part->recent = find_account(simulation, key);
    walker->part = part->recent;
    struct block_account *account = &part->recent->account;
    account->executions++;
    if (is_counted) {
        walker->instructions += part->count;
        walker_count(walker, part, 1);
    } else {
        walker->outside += part->count;
    }
    if (simulation->engine)
        simulation->engine->methods->execute(walker->engine_thread, account->counters, accesses);
    return is_counted;
}

static const struct bound *cross(struct simulation *simulation, struct walker *walker,
                                 const struct block_cuts *cuts, const struct bound *bound,
                                 unsigned position)
{
    for (; bound < cuts->bounds + cuts->bound_count && bound->position == position; bound++)
        region_sets_cross(&simulation->region_sets, &walker->where, bound, walker->stack.depth);
    return bound;
}

/* Numbers the sites of a part's accesses from its own start. Returns the word after them. */
static uint64_t *rebase_accesses(uint64_t *word, unsigned first, unsigned count)
{
    for (; !trace_is_block(*word) && trace_access_site(*word) < trace_site(first + count, false);
         word++)
        *word -= (uint64_t)MIN(trace_site(first, false), trace_access_site(*word))
                 << TRACE_SITE_SHIFT;
    return word;
}

/* Observers see whole blocks, so a part's timestamps are numbered from the block's start. */
static void rebase_timestamps(struct lockstep *lockstep, unsigned first)
{
    unsigned known = lockstep->timestamps->len;
    lockstep_catch_up(lockstep);
    for (unsigned i = known; i < lockstep->timestamps->len; i++)
        g_array_index(lockstep->timestamps, struct timestamps, i).instruction += first;
}

static void run_parts(struct simulation *simulation, struct walker *walker, size_t number,
                      uint64_t *accesses, bool has_stepped)
{
    const struct code_block *block = block_numbered(simulation, number);
    const struct block_cuts *cuts = block->cuts;
    const struct bound *bound = cross(simulation, walker, cuts, cuts->bounds, 0);
    bool counted_each[TRACE_MAX_INSTRUCTIONS];
    uint64_t before = walker->instructions;
    for (unsigned i = 0, first = 0; i < cuts->part_count; i++) {
        struct code_block *part = cuts->parts[i];
        walker_log_place(simulation, walker, block, has_stepped && !i);
        uint64_t *end = rebase_accesses(accesses, first, part->count), next = *end;
        *end = trace_block_word(number);
        bool is_counted = run_part(simulation, walker, part, accesses);
        *end = next;
        if (unlikely(walker->owed->len))
            walker_pay(simulation, walker, first, first + part->count);
        if (simulation->observers->len) {
            rebase_timestamps(simulation->lockstep, first);
            memset(counted_each + first, is_counted, part->count);
        }
        accesses = end;
        first += part->count;
        bound = cross(simulation, walker, cuts, bound, first);
    }
    if (simulation->observers->len)
        walker_show(simulation, walker, number,
                    (struct block_event){.is_counted = walker->instructions > before,
                                         .counted_each = counted_each});
}

bool walker_step_in_regions(struct simulation *simulation, struct walker *walker, size_t number,
                            uint64_t *accesses, bool has_stepped)
{
    struct code_block *block = block_numbered(simulation, number);
    if (block->cuts) {
        run_parts(simulation, walker, number, accesses, has_stepped);
        return true;
    }
    if (has_stepped || simulation->code.selection->region_count)
        walker_log_place(simulation, walker, block, has_stepped);
    walker->part = NULL;
    if (!walker->where.region_set->number)
        return false;
    bool is_counted = run_part(simulation, walker, block, accesses);
    if (unlikely(simulation->observers->len))
        walker_show(simulation, walker, number, (struct block_event){.is_counted = is_counted});
    return true;
}
