/* Keeps the times of each instruction in a window of the run. */
#include "base/texts.h"
#include "profile/why_tables.h"
#include "run/session/analysis.h"

#include <inttypes.h>

struct window {
    uint64_t start, count;
    uint64_t seen;   /* counted instructions, in all threads until the window opens */
    unsigned thread; /* that opened it; it shows no other */
    GArray *steps;   /* with a code_object's number for each `object`, until they are written */
};

/* An instruction with no micro-ops is fused with the one before, and keeps that one's times. */
static void take_times(const struct block_event *block_event, unsigned instruction, size_t *next,
                       struct timeline_step *step)
{
    bool is_first = true, has_issued = false;
    for (; *next < block_event->timestamp_count; ++*next) {
        const struct timestamps *timestamps = &block_event->timestamps[*next];
        if (timestamps->uop->kind == UOP_ROB_CHECK)
            continue;
        if (timestamps->instruction > instruction)
            break;
        if (is_first) {
            step->dispatch = timestamps->dispatch;
            step->done = 0;
        }
        is_first = false;
        /* Its issue is that of its first micro-op on a real port. */
        if (!has_issued) {
            step->ready = timestamps->ready;
            step->issue = timestamps->issue;
            has_issued = timestamps->uop->ports != PORT_FREE;
        }
        step->done = MAX(step->done, MAX(timestamps->done, timestamps->issue));
        step->retire = MAX(timestamps->retire, step->dispatch);
    }
}

static void see(void *context, const struct block_event *block_event)
{
    struct window *window = context;
    GArray *steps = window->steps;
    if (!block_event->is_counted || steps->len == window->count ||
        (steps->len && block_event->thread != window->thread))
        return;
    const struct code_block *block = block_event->block;
    struct timeline_step step = {
        .number = window->seen, .object = block->object->number, .address = block->object_address};
    for (unsigned i = 0; i < block->count; i++)
        window->seen += block_event_counts(block_event, i);
    if (window->seen <= window->start)
        return;
    window->thread = block_event->thread;
    size_t next = 0;
    for (unsigned i = 0; i < block->count && steps->len < window->count; i++) {
        const struct encoding *encoding = &block->instructions[i]->encoding;
        step.code_size = encoding->size;
        memcpy(step.code, encoding->bytes, sizeof step.code);
        take_times(block_event, i, &next, &step);
        if (block_event_counts(block_event, i) && step.number >= window->start)
            g_array_append_val(steps, step);
        step.number += block_event_counts(block_event, i);
        step.address += encoding->size;
    }
}

static bool start(struct analysis_run *run, void **state, struct error *error G_GNUC_UNUSED)
{
    if (!run->options->timeline_count)
        return true;
    struct window *window = *state = g_new0(struct window, 1);
    window->start = run->options->timeline_start;
    window->count = run->options->timeline_count;
    window->steps = g_array_new(false, false, sizeof(struct timeline_step));
    simulation_observe(run->simulation, (struct block_observer){.see = see, .context = window});
    return true;
}

static void finish(void *state, const struct aggregation *aggregation, GPtrArray *warnings)
{
    struct window *window = state;
    for (unsigned i = 0; i < window->steps->len; i++) {
        struct timeline_step *step = &g_array_index(window->steps, struct timeline_step, i);
        step->object = aggregation->object_ids[step->object];
    }
    if (!window->steps->len)
        texts_add(warnings,
                  "there is no timeline: it was to start after %" PRIu64
                  " instructions, but only %" PRIu64 " were counted",
                  window->start, window->seen);
}

static void write_steps(void *state, const struct aggregation *aggregation G_GNUC_UNUSED,
                        struct draft *draft)
{
    const struct window *window = state;
    if (window->steps->len)
        timeline_steps_write(draft, (struct timeline_step *)window->steps->data,
                             window->steps->len);
}

static void free_window(void *state)
{
    struct window *window = state;
    g_array_unref(window->steps);
    g_free(window);
}

const struct analysis analysis_timeline = {start, finish, write_steps, free_window};
