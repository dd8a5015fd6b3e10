/* The walker's step in a program that has regions. It runs a block part by part, from one bound to
 * the next, each in its form for the thread's zone. */
#include "sim/driver/walker.h"

#include "base/hot.h"
#include "trace/format/trace.h"

#include <string.h>

enum {
    MAX_FORMS = 1 << 21
};

static guint hash_form(const void *pointer)
{
    const struct zoned_form *form = pointer;
    return g_direct_hash(form->part) * 31 + form->region_set * 2 + form->is_counted;
}

static gboolean forms_equal(const void *first, const void *second)
{
    const struct zoned_form *a = first, *b = second;
    return a->part == b->part && a->region_set == b->region_set && a->is_counted == b->is_counted;
}

OUT_OF_LINE static struct zoned_form *find_form(struct simulation *simulation,
                                                struct zoned_form key)
{
    if (!simulation->known_forms)
        simulation->known_forms = g_hash_table_new(hash_form, forms_equal);
    struct zoned_form *form = g_hash_table_lookup(simulation->known_forms, &key);
    if (form)
        return form;
    simulation->region_sets.is_overrun |= simulation->forms->len >= MAX_FORMS;
    if (simulation->region_sets.is_overrun && key.part->latest_form)
        return key.part->latest_form;
    form = arena_take(&simulation->code.arena, sizeof *form);
    *form = key;
    form->visit.block = key.part;
    g_hash_table_add(simulation->known_forms, form);
    g_ptr_array_add(simulation->forms, form);
    return form;
}

void simulation_credit_form(struct simulation *simulation, struct zoned_form *form)
{
    if (form->is_counted)
        simulation_credit(simulation, form->part, form->owner,
                          form->visit.executions - form->credited);
    form->credited = form->visit.executions;
}

void walker_take_form(struct simulation *simulation, const struct walker *walker,
                      struct zoned_form *form)
{
    if (form->owner == walker->number)
        return;
    simulation_credit_form(simulation, form);
    turns_hand_over(&simulation->turns, simulation->engine, form->visit.prepared, &form->owner,
                    walker->number);
}

static void run_part(struct simulation *simulation, struct walker *walker, void *context,
                     struct code_block *part, const uint64_t *accesses)
{
    bool is_counted = walker_selects(simulation, walker, part);
    unsigned region_set = is_counted ? walker->where.region_set->number : 0;
    struct zoned_form *form = part->latest_form;
    if (unlikely(!form || form->region_set != region_set || form->is_counted != is_counted))
        form = part->latest_form = find_form(
            simulation,
            (struct zoned_form){.part = part, .region_set = region_set, .is_counted = is_counted});
    struct engine *engine = simulation->engine;
    if (engine && unlikely(!form->visit.prepared))
        form->visit.prepared = engine->prepare(engine, part->address, part->instructions,
                                               part->count, form->is_counted, part->uops);
    walker_take_form(simulation, walker, form);
    walker->instructions += is_counted ? part->count : 0;
    walker->previous_form = form;
    form->visit.executions++;
    if (engine)
        engine->execute(context, form->visit.prepared, accesses);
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

/* Watchers see whole blocks, so the parts' passages are joined again. */
static void keep_timestamps(struct simulation *simulation, unsigned first)
{
    size_t count = 0;
    struct engine *engine = simulation->engine;
    const struct timestamps *timestamps =
        engine && engine->timestamps ? engine->timestamps(engine, &count) : NULL;
    for (size_t i = 0; i < count; i++) {
        struct uop uop = *timestamps[i].uop;
        uop.instruction += first;
        g_array_append_val(simulation->uops, uop);
        g_array_append_vals(simulation->timestamps, &timestamps[i], 1);
    }
}

static void show_joined(struct simulation *simulation, const struct walker *walker, size_t number,
                        bool is_counted, const bool *counted_each)
{
    for (unsigned i = 0; i < simulation->timestamps->len; i++)
        g_array_index(simulation->timestamps, struct timestamps, i).uop =
            &g_array_index(simulation->uops, struct uop, i);
    walker_show(simulation, walker, number, is_counted, counted_each);
    g_array_set_size(simulation->timestamps, 0);
    g_array_set_size(simulation->uops, 0);
}

static void run_parts(struct simulation *simulation, struct walker *walker, void *context,
                      size_t number, uint64_t *accesses, bool has_stepped)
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
        run_part(simulation, walker, context, part, accesses);
        *end = next;
        if (simulation->observers->len) {
            keep_timestamps(simulation, first);
            memset(counted_each + first, walker->previous_form->is_counted, part->count);
        }
        accesses = end;
        first += part->count;
        bound = cross(simulation, walker, cuts, bound, first);
    }
    if (simulation->observers->len)
        show_joined(simulation, walker, number, walker->instructions > before, counted_each);
}

bool walker_step_in_regions(struct simulation *simulation, struct walker *walker, void *context,
                            size_t number, uint64_t *accesses, bool has_stepped)
{
    struct code_block *block = block_numbered(simulation, number);
    if (block->cuts) {
        run_parts(simulation, walker, context, number, accesses, has_stepped);
        return true;
    }
    if (has_stepped || simulation->code.selection->region_count)
        walker_log_place(simulation, walker, block, has_stepped);
    walker->previous_form = NULL;
    if (!walker->where.region_set->number)
        return false;
    run_part(simulation, walker, context, block, accesses);
    if (unlikely(simulation->observers->len))
        walker_show(simulation, walker, number, walker->previous_form->is_counted, NULL);
    return true;
}
