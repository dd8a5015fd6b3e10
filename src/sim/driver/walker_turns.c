/* The waits of one image's threads for each other, and their sleeps, as steps of the schedule. */
#include "base/hot.h"
#include "sim/context/call_mark.h"
#include "sim/driver/walker.h"
#include "trace/format/trace.h"

#include <string.h>

enum {
    /* A post is awaited within one round of turns, in which each thread is woken once at most. */
    KEPT_POSTS = 1 << 15,
    JOIN_FRAMES = 3, /* how deep within a call that joins a thread its id is read */
};

static void hear(void *context, struct mark mark, uint64_t ticks)
{
    const struct simulated_thread *thread = context;
    if (unlikely(mark.meaning & CALL_MARK_KERNEL)) {
        if (mark.meaning == CALL_MARK_STEP) {
            schedule_reach(thread->schedule, ticks);
            return;
        }
        schedule_charge_kernel(thread->schedule, (uint32_t)mark.meaning);
    }
    if (thread->listener.hear)
        thread->listener.hear(thread->listener.context, mark, ticks);
}

struct mark_listener walker_start_schedule(struct simulation *simulation, struct walker *walker)
{
    if (!simulation->schedule)
        return walker->listener;
    walker->simulated->schedule = schedule_add_thread(simulation->schedule);
    walker->simulated->listener = walker->listener;
    return (struct mark_listener){.hear = hear, .context = walker->simulated};
}

void walker_add_step(struct simulation *simulation, struct walker *walker, struct step step)
{
    if (!simulation->schedule)
        return;
    schedule_add_step(walker->simulated->schedule, step);
    simulation->engine->methods->resume(walker->engine_thread);
    walker_send_mark(simulation, walker, CALL_MARK_STEP);
}

struct milestone walker_pass_milestone(struct simulation *simulation, struct walker *walker)
{
    if (!simulation->schedule)
        return (struct milestone){0};
    uint32_t count = schedule_own_count(walker->simulated->schedule);
    walker_add_step(simulation, walker,
                    (struct step){.kind = STEP_ADVANCE, .count = count, .amount = 1});
    return (struct milestone){count, ++walker->ties.milestones};
}

static struct step step_to(enum step_kind kind, struct milestone milestone, bool wakes)
{
    return (struct step){kind, wakes, milestone.count, milestone.value, 0};
}

void walker_await_milestone(struct simulation *simulation, struct walker *walker,
                            struct milestone milestone)
{
    walker_add_step(simulation, walker, step_to(STEP_AWAIT, milestone, false));
}

static void set_runnable(struct walker *walker, bool is_runnable)
{
    GQueue *runnable = &walker->ties.group->runnable;
    GList *link = &walker->ties.runnable;
    if (link->data)
        g_queue_unlink(runnable, link);
    link->data = is_runnable ? walker : NULL;
    if (is_runnable)
        g_queue_push_tail_link(runnable, link);
}

void walker_join_group(struct walker *walker)
{
    struct traced_process *process = walker->ties.process;
    if (!process->group) {
        process->group = g_new0(struct thread_group, 1);
        process->group->posts = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
        process->group->unjoined = g_hash_table_new_full(NULL, NULL, NULL, g_free);
        process->group->ends = g_array_new(false, false, sizeof(struct milestone));
        process->group->masters = g_ptr_array_new();
    }
    walker->ties.group = process->group;
    process->group->size++;
}

static void post(struct simulation *simulation, struct walker *walker, uint64_t number)
{
    struct thread_group *group = walker->ties.group;
    struct post post = {.number = number,
                        .milestone = walker_pass_milestone(simulation, walker),
                        .is_counted = walker_is_counted(walker)};
    walker_describe_post(walker, &post);
    if (g_hash_table_contains(group->posts, &number))
        return;
    struct post *kept = g_memdup2(&post, sizeof post);
    g_hash_table_add(group->posts, kept);
    g_queue_push_tail(&group->post_order, kept);
    if (group->post_order.length > KEPT_POSTS)
        g_hash_table_remove(group->posts, g_queue_pop_head(&group->post_order));
}

static void await(struct simulation *simulation, struct walker *walker, uint64_t number)
{
    struct thread_ties *ties = &walker->ties;
    const struct post *post = g_hash_table_lookup(ties->group->posts, &number);
    if (!post) {
        simulation->is_unordered = true;
        return;
    }
    bool wakes = post->is_counted || (ties->is_ordered && walker_is_counted(walker));
    walker_add_step(simulation, walker, step_to(STEP_AWAIT, post->milestone, wakes));
    (ties->is_ordered ? walker_wake_from : walker_start_from)(simulation, walker, post);
    ties->was_woken = ties->is_ordered;
    ties->is_ordered = true;
    ties->seems_to_poll |= ties->sleep_block && ties->sleep_block == walker->previous + 1;
}

void walker_take_turn_record(struct simulation *simulation, struct walker *walker,
                             const struct system_call *call)
{
    struct thread_ties *ties = &walker->ties;
    set_runnable(walker, call->class != CALL_BLOCK);
    if (call->class == CALL_POST) {
        post(simulation, walker, call->offset);
        ties->id_address = call->address;
    } else if (call->class == CALL_AWAIT) {
        await(simulation, walker, call->offset);
    } else if (call->class == CALL_BLOCK) {
        ties->stops_at_block = ++ties->group->stops;
        walker_block(walker);
    } else {
        walker_spin(walker);
    }
}

static struct walker *latest_rival(const struct walker *walker)
{
    const GList *link = walker->ties.group->runnable.tail;
    if (link == &walker->ties.runnable)
        link = link->prev;
    return link ? link->data : NULL;
}

/* How often a thread sleeps while it polls follows from the tracer's clock, which is not the
 * model's. So each further sleep may end when the others have come as far as they did in the trace.
 * A loop shows that it polled by ending in the round in which another thread stopped. */
void walker_sleep(struct simulation *simulation, struct walker *walker,
                  const struct system_call *call)
{
    struct thread_ties *ties = &walker->ties;
    struct walker *rival = latest_rival(walker);
    struct step step = {.kind = STEP_SLEEP};
    if (ties->has_polled_child) {
        struct milestone next = {ties->process->children_ended, ties->process->reaped + 1};
        step = step_to(STEP_NAP, next, false);
    } else if (rival && ties->sleep_block) {
        step = step_to(STEP_NAP, walker_pass_milestone(simulation, rival), false);
    }
    step.nanoseconds = call->waited;
    walker_add_step(simulation, walker, step);
    ties->seems_to_poll = ties->has_polled_child || ties->group->stops != ties->stops_at_block;
    ties->has_polled_child = false;
    if (rival)
        ties->sleep_block = walker->previous + 1;
}

static uint64_t filter_bit(uint64_t address)
{
    return UINT64_C(1) << (scatter(address) >> 58);
}

static bool is_joining(const struct simulation *simulation, const struct walker *walker)
{
    const struct call_stack *stack = &walker->stack;
    for (size_t i = stack->depth - MIN(stack->depth, JOIN_FRAMES); i < stack->depth; i++) {
        const struct function *function =
            g_array_index(simulation->code.routines, struct code_routine,
                          stack->frames[i].routine - 1)
                .function;
        if (function && function->symbol && strstr(function->symbol, "join"))
            return true;
    }
    return false;
}

/* Joining a thread that has already ended makes no call. It only reads the id that was cleared. */
static void find_joins(struct simulation *simulation, struct walker *walker, const uint64_t *words,
                       size_t count)
{
    struct thread_group *group = walker->ties.group;
    size_t done = 0;
    for (size_t at = 0; at < count; at++) {
        uint64_t address = trace_payload(words[at]);
        g_autofree struct milestone *end = NULL;
        if (likely(!(filter_bit(address) & group->unjoined_filter)) || trace_is_block(words[at]) ||
            !g_hash_table_steal_extended(group->unjoined, GSIZE_TO_POINTER(address), NULL,
                                         (void **)&end))
            continue;
        walker_consume(simulation, walker, words + done, at - done);
        done = at;
        if (is_joining(simulation, walker))
            walker_add_step(simulation, walker,
                            step_to(STEP_AWAIT, *end, walker_is_counted(walker)));
        else if (!simulation->code.follows_calls)
            walker_add_step(simulation, walker, step_to(STEP_FOLLOW, *end, false));
        if (!g_hash_table_size(group->unjoined))
            group->unjoined_filter = 0;
    }
    walker_consume(simulation, walker, words + done, count - done);
}

void walker_consume_in_turn(struct simulation *simulation, struct walker *walker,
                            const uint64_t *words, size_t count)
{
    simulation->is_unordered |= count && !walker->ties.is_ordered;
    const GList *latest = walker->ties.group->runnable.tail;
    if (latest && latest->data != walker) {
        walker_report_progress(simulation, latest->data);
        walker_report_progress(simulation, walker);
    }
    set_runnable(walker, true);
    if (walker->ties.group->unjoined_filter)
        find_joins(simulation, walker, words, count);
    else
        walker_consume(simulation, walker, words, count);
}

static void free_group(struct thread_group *group)
{
    g_queue_clear(&group->post_order);
    g_hash_table_unref(group->posts);
    g_hash_table_unref(group->unjoined);
    g_array_unref(group->ends);
    g_ptr_array_unref(group->masters);
    g_free(group);
}

/* Where a signal ends the image, it is taken to have come to the thread that ran last. */
static bool ends_image(const struct thread_ties *ties)
{
    const struct thread_group *group = ties->group;
    if (group->has_ended)
        return false;
    if (ties->latest_call == CALL_EXIT || ties->latest_call == CALL_EXEC || group->size == 1)
        return true;
    return ties->latest_call != CALL_EXIT_THREAD && group->runnable.tail == &ties->runnable;
}

bool walker_leave_group(struct simulation *simulation, struct walker *walker)
{
    struct thread_ties *ties = &walker->ties;
    struct thread_group *group = ties->group;
    bool is_last = ends_image(ties), was_killed = !is_last && ties->latest_call != CALL_EXIT_THREAD;
    struct milestone end = walker_pass_milestone(simulation, walker);
    if (simulation->schedule && (ties->seems_to_poll || was_killed))
        schedule_set_polling(walker->simulated->schedule);
    if (simulation->schedule && !is_last && !was_killed && ties->id_address) {
        g_hash_table_insert(group->unjoined, GSIZE_TO_POINTER(ties->id_address),
                            g_memdup2(&end, sizeof end));
        group->unjoined_filter |= filter_bit(ties->id_address);
    }
    /* With no exit of its own, a process lasts until all its threads have ended. */
    if (!is_last && !was_killed)
        g_array_append_val(group->ends, end);
    enum step_kind kind = ties->latest_call == CALL_EXIT_THREAD ? STEP_AWAIT : STEP_FOLLOW;
    for (unsigned i = 0; is_last && i < group->ends->len; i++)
        walker_add_step(simulation, walker,
                        step_to(kind, g_array_index(group->ends, struct milestone, i), false));
    set_runnable(walker, false);
    group->stops++;
    group->has_ended |= is_last;
    if (ties->process->group == group && group->has_ended)
        ties->process->group = NULL;
    if (!--group->size)
        free_group(group);
    return is_last;
}
