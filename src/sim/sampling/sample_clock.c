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
    uint64_t instructions, last_instructions;
    struct pace timed;
    struct thread_counters before; /* the current stage */
    uint64_t untimed_ticks;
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

static void hear_timed(void *clock, struct mark mark, uint64_t ticks)
{
    pass_timed(clock, mark.instructions, ticks);
    tell(clock, mark);
}

struct mark_listener sample_clock_listen(struct sample_clock *clock, struct mark_listener listener,
                                         struct schedule_thread *schedule)
{
    clock->schedule = schedule;
    clock->listener = listener;
    return (struct mark_listener){.hear = hear_timed, .context = clock};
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

static void free_clock(struct sample_clock *clock)
{
    g_array_unref(clock->stack);
    g_array_unref(clock->paces);
    g_free(clock);
}

static void take_end(void *context, const union event *events, const union event *limit)
{
    (void)limit;
    struct sample_clock *clock = context;
    struct stage_end end;
    memcpy(&end, events, sizeof end);
    if (stage_is_timed(end.stage))
        end_timed_stage(clock, end);
    else
        pass_untimed(clock, end.instructions);
    if (end.is_last)
        free_clock(clock);
}

void sample_clock_end_stage(struct sample_clock *clock, struct handoff *handoff,
                            struct stage_end end)
{
    handoff_select(handoff, (struct recipient){take_end, clock});
    struct event_writer *writer = handoff_writer(handoff);
    memcpy(writer->next, &end, sizeof end);
    writer->next += sizeof end / sizeof *writer->next;
}

static void end_woven(void *context, const uint64_t *events)
{
    struct sample_clock *clock = context;
    end_timed_stage(clock, (struct stage_end){.instructions = clock->last_instructions});
    for (unsigned event = 0; event < EVENT_COUNT; event++)
        clock->exact->events[event] += events[event];
    free_clock(clock);
}

struct epilogue sample_clock_epilogue(struct sample_clock *clock, uint64_t instructions)
{
    clock->last_instructions = instructions;
    return (struct epilogue){end_woven, clock};
}
