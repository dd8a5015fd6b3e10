#include "sim/sampling/sample_clock.h"

#include "sim/context/call_mark.h"
#include "sim/schedule/schedule.h"

#include <string.h>

enum {
    /* A routine's pace starts as its thread's, with the weight of this many instructions. */
    PRIOR_INSTRUCTIONS = 64
};

struct pace {
    uint64_t instructions, ticks;
};

struct sample_clock {
    struct core *core;
    struct thread_counters *exact;
    uint64_t *group_ticks;
    struct mark_listener listener;
    struct schedule_thread *schedule;
    uint64_t instructions;
    struct pace timed;
    struct thread_counters before;         /* the current stage */
    uint64_t untimed_ticks, passed_cycles; /* the latter are those that the weave knows of */
    uint64_t woven_events[EVENT_COUNT], woven_exact[EVENT_COUNT];
    bool is_skipping;
    double usual_pace; /* ticks for each instruction */
    uint32_t depth;
    GArray *stack; /* of routines; the first stands for no call */
    GArray *paces; /* by routine */
};

struct sample_clock *sample_clock_new(struct core *core, struct thread_counters *exact,
                                      uint64_t *group_ticks)
{
    struct sample_clock *clock = g_new0(struct sample_clock, 1);
    clock->core = core;
    clock->exact = exact;
    clock->group_ticks = group_ticks;
    clock->stack = g_array_set_size(g_array_new(false, true, sizeof(uint32_t)), 1);
    clock->paces = g_array_set_size(g_array_new(false, true, sizeof(struct pace)), 1);
    return clock;
}

static struct pace *current_pace(const struct sample_clock *clock)
{
    return &g_array_index(clock->paces, struct pace,
                          g_array_index(clock->stack, uint32_t, clock->depth));
}

static void pass_timed(struct sample_clock *clock, uint64_t instructions, uint64_t ticks)
{
    struct pace *pace = current_pace(clock);
    pace->instructions += instructions - clock->instructions;
    pace->ticks += ticks - clock->timed.ticks;
    clock->timed.instructions += instructions - clock->instructions;
    clock->timed.ticks = ticks;
    clock->instructions = instructions;
}

static void pass_untimed(struct sample_clock *clock, uint64_t instructions)
{
    const struct pace *pace = current_pace(clock);
    double each = ((double)pace->ticks + PRIOR_INSTRUCTIONS * clock->usual_pace) /
                  (double)(pace->instructions + PRIOR_INSTRUCTIONS);
    uint64_t ticks = (uint64_t)(each * (double)(instructions - clock->instructions));
    clock->untimed_ticks += ticks;
    if (clock->schedule)
        schedule_skip(clock->schedule, ticks);
    clock->instructions = instructions;
}

static void tell(struct sample_clock *clock, struct mark mark)
{
    uint32_t routine = call_mark_routine(mark.meaning);
    clock->depth = MIN(clock->depth, mark.meaning >> 32 & MAX_STACK_DEPTH);
    if (routine) {
        if (++clock->depth == clock->stack->len)
            g_array_set_size(clock->stack, 2 * clock->depth);
        if (routine >= clock->paces->len)
            g_array_set_size(clock->paces, routine + 1);
        g_array_index(clock->stack, uint32_t, clock->depth) = routine;
    }
    clock->listener.hear(clock->listener.context, mark, clock->timed.ticks + clock->untimed_ticks);
}

static void hear_from_core(void *context, struct mark mark, uint64_t ticks)
{
    struct sample_clock *clock = context;
    if (clock->is_skipping)
        pass_untimed(clock, mark.instructions);
    else
        pass_timed(clock, mark.instructions, ticks);
    tell(clock, mark);
}

struct mark_listener sample_clock_listen(struct sample_clock *clock, struct mark_listener listener,
                                         struct schedule_thread *schedule)
{
    clock->schedule = schedule;
    clock->listener = listener;
    return (struct mark_listener){.hear = hear_from_core, .context = clock};
}

static void take_marks(void *clock, const union event *events, const union event *end)
{
    for (; events < end; events += 2) {
        struct mark mark = {events[0].mark >> 1, events[1].mark};
        pass_untimed(clock, mark.instructions);
        tell(clock, mark);
    }
}

struct recipient sample_clock_recipient(struct sample_clock *clock)
{
    return (struct recipient){take_marks, clock};
}

static void end_timed_stage(struct sample_clock *clock, struct stage_end end)
{
    struct thread_counters counters = {0};
    core_read_counters(clock->core, &counters);
    pass_timed(clock, end.instructions, counters.ticks);
    uint64_t ticks = counters.ticks - clock->before.ticks;
    if (end.stage == STAGE_EXACT) {
        clock->exact->ticks += ticks;
        for (unsigned cause = 0; cause < CAUSE_COUNT; cause++)
            clock->exact->causes[cause] += counters.causes[cause] - clock->before.causes[cause];
    } else {
        clock->group_ticks[end.group] += ticks;
    }
    clock->usual_pace = (double)counters.ticks / (double)MAX(1, clock->timed.instructions);
    clock->before = counters;
}

static void end_stage(struct sample_clock *clock, struct stage_end end, struct strand *strand)
{
    if (stage_is_timed(end.stage))
        end_timed_stage(clock, end);
    else
        pass_untimed(clock, end.instructions);
    clock->is_skipping = !stage_is_timed(end.next);
    if (strand) {
        strand_pass(strand, (clock->untimed_ticks >> TICK_BITS) - clock->passed_cycles);
        for (unsigned event = 0; end.stage == STAGE_EXACT && event < EVENT_COUNT; event++)
            clock->woven_exact[event] += strand->events[event] - clock->woven_events[event];
        memcpy(clock->woven_events, strand->events, sizeof clock->woven_events);
    }
    clock->passed_cycles = clock->untimed_ticks >> TICK_BITS;
    if (!end.is_last)
        return;
    /* The lookup half is done with them by now. */
    for (unsigned event = 0; event < EVENT_COUNT; event++)
        clock->exact->events[event] += clock->woven_exact[event];
    g_array_unref(clock->stack);
    g_array_unref(clock->paces);
    g_free(clock);
}

static void take_end(void *clock, const union event *events, const union event *limit)
{
    (void)limit;
    struct stage_end end;
    memcpy(&end, events, sizeof end);
    end_stage(clock, end, NULL);
}

void sample_clock_end_stage(struct sample_clock *clock, struct handoff *handoff,
                            struct stage_end end)
{
    handoff_select(handoff, (struct recipient){take_end, clock});
    struct event_writer *writer = handoff_writer(handoff);
    memcpy(writer->next, &end, sizeof end);
    writer->next += sizeof end / sizeof *writer->next;
}

static void end_woven(void *clock, struct strand *strand, const uint64_t *arguments)
{
    struct stage_end end;
    memcpy(&end, arguments, sizeof end);
    end_stage(clock, end, strand);
}

struct strand_call sample_clock_end_woven(struct sample_clock *clock, struct stage_end end)
{
    struct strand_call call = {.run = end_woven, .context = clock};
    _Static_assert(sizeof end <= sizeof call.arguments, "it fits");
    memcpy(call.arguments, &end, sizeof end);
    return call;
}
