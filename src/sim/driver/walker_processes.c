/* A process's start, execs and end, and its parent's waits for those, as steps of the schedule. */
#include "sim/driver/walker.h"

static void free_process(void *data)
{
    struct traced_process *process = data;
    g_clear_pointer(&process->children, g_hash_table_unref);
    g_clear_pointer(&process->written_pipes, g_hash_table_unref);
    g_free(process);
}

GHashTable *traced_processes_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, free_process);
}

static struct traced_process *add_process(struct simulation *simulation, unsigned number,
                                          const struct walker *parent)
{
    struct traced_process *process = g_new0(struct traced_process, 1);
    process->parent = parent ? parent->ties.process : NULL;
    if (simulation->schedule) {
        process->images_ended = schedule_add_count(simulation->schedule);
        process->ended = schedule_add_count(simulation->schedule);
        process->children_ended = schedule_add_count(simulation->schedule);
    }
    g_hash_table_insert(simulation->traced_processes, GUINT_TO_POINTER(number), process);
    simulation->is_unordered |= number && !process->parent;
    return process;
}

static void await(struct simulation *simulation, struct walker *walker, uint32_t count,
                  uint64_t value, bool wakes)
{
    walker_add_step(simulation, walker, (struct step){STEP_AWAIT, wakes, count, value, 0});
}

static void advance(struct simulation *simulation, struct walker *walker, uint32_t count)
{
    walker_add_step(simulation, walker,
                    (struct step){.kind = STEP_ADVANCE, .count = count, .amount = 1});
}

static void start_child(struct simulation *simulation, struct walker *child, struct walker *parent)
{
    bool wakes = walker_is_counted(parent);
    struct milestone fork = walker_pass_milestone(simulation, parent);
    await(simulation, child, fork.count, fork.value, wakes);
    parent->ties.latest_child = child->ties.process;
    if (parent->ties.latest_call == CALL_VFORK)
        await(simulation, parent, child->ties.process->images_ended, 1, wakes);
}

void walker_tie(struct simulation *simulation, struct walker *walker, unsigned number,
                struct walker *parent)
{
    struct traced_process *process =
        g_hash_table_lookup(simulation->traced_processes, GUINT_TO_POINTER(number));
    if (!process)
        process = add_process(simulation, number, parent);
    walker->ties.process = process;
    if (!process->group) {
        walker->ties.is_ordered = true;
        if (process->images)
            await(simulation, walker, process->images_ended, process->images, false);
        else if (process->parent)
            start_child(simulation, walker, parent);
        process->images++;
    }
    walker_join_group(walker);
}

void walker_untie(struct simulation *simulation, struct walker *walker)
{
    struct traced_process *process = walker->ties.process;
    if (!process)
        return;
    walker_report_progress(simulation, walker);
    walker_leave_helpers(simulation, walker);
    if (!walker_leave_group(simulation, walker))
        return;
    advance(simulation, walker, process->images_ended);
    walker_add_step(simulation, walker, (struct step){.kind = STEP_FINISH});
    if (walker->ties.latest_call == CALL_EXEC)
        return;
    walker_close_pipes(simulation, walker);
    advance(simulation, walker, process->ended);
    if (process->parent)
        advance(simulation, walker, process->parent->children_ended);
}

static void name_child(struct thread_ties *ties, uint64_t id)
{
    if (!ties->process->children)
        ties->process->children = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(ties->process->children, GSIZE_TO_POINTER(id),
                        g_steal_pointer(&ties->latest_child));
}

static void reap(struct simulation *simulation, struct walker *walker, uint64_t id)
{
    struct traced_process *process = walker->ties.process;
    const struct traced_process *child =
        process->children ? g_hash_table_lookup(process->children, GSIZE_TO_POINTER(id)) : NULL;
    walker->ties.has_polled_child = !id;
    if (!child)
        return;
    process->reaped++;
    await(simulation, walker, child->ended, 1, walker_is_counted(walker));
}

void walker_begin_call(struct simulation *simulation, struct walker *walker,
                       const struct system_call *call)
{
    walker_report_progress(simulation, walker);
    if (call_is_of_turns(call)) {
        walker_take_turn_record(simulation, walker, call);
        return;
    }
    if (call->class == CALL_THREAD || call->class == CALL_WAKE)
        walker_may_hand_over(simulation, walker);
    if (call->class != CALL_LINK)
        walker->ties.latest_call = call->class;
    if (!simulation->schedule)
        return;
    if (call->class == CALL_LINK && call->file)
        walker_link_socket(simulation, call);
    else if (call->class == CALL_LINK)
        name_child(&walker->ties, call->offset);
    else if (call->class == CALL_WAIT && call->count)
        reap(simulation, walker, call->offset);
    else if (call->class == CALL_READ)
        walker_use_stream(simulation, walker, call);
}

void walker_end_call(struct simulation *simulation, struct walker *walker,
                     const struct system_call *call)
{
    if (!simulation->schedule)
        return;
    if (call->waited && walker_is_counted(walker))
        walker_sleep(simulation, walker, call);
    if (call->class == CALL_WRITE || call->class == CALL_TRANSFER || call->class == CALL_CLOSE)
        walker_use_stream(simulation, walker, call);
}
