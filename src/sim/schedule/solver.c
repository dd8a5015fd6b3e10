/* Plays the logs in order of time. Threads that hold a core all go at one speed, so their order is
 * kept by `service`: the cycles that such a thread would have had since the start. */
#include "sim/schedule/log.h"

#include <math.h>

enum state {
    STATE_RUNNING,
    STATE_SPINNING,
    STATE_WAITING,
    STATE_ENDED,
};

/* A runner's place in a queue, which is a GSequence of these by ascending key. */
struct place {
    double key;
    struct runner *runner;
    GSequenceIter *iter; /* NULL while it is in none */
};

struct runner {
    enum state state;
    struct log_reader reader;
    struct entry entry;     /* the next, or the one that it waits at */
    double stretch;         /* cycles for each position */
    double position, since; /* where it was, at that service */
    double stop;            /* the entry's position */
    bool is_asleep;
    struct place running, timer;
    struct place waiting;  /* for a count, or another's position */
    struct place yielding; /* among those that give way if another sleeps */
    GSequence *followers;  /* that wait for its position */
    GSequence *yielders;
};

struct count {
    uint64_t value;
    uint64_t claimed; /* of a stream's bytes, by reads that have begun */
    GSequence *waiters;
};

struct solver {
    const struct schedule *schedule;
    struct schedule_machine machine;
    struct runner *runners;
    struct count *counts;
    GSequence *running, *timers;
    int holders; /* of cores */
    double now, service, finish;
};

static int compare_places(const void *first, const void *second, void *unused G_GNUC_UNUSED)
{
    const struct place *a = first, *b = second;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return (a->runner > b->runner) - (a->runner < b->runner);
}

static void dequeue(struct place *place)
{
    g_clear_pointer(&place->iter, g_sequence_remove);
}

static void enqueue(GSequence **queue, struct place *place, double key)
{
    dequeue(place);
    if (!*queue)
        *queue = g_sequence_new(NULL);
    place->key = key;
    place->iter = g_sequence_insert_sorted(*queue, place, compare_places, NULL);
}

static struct place *first_of(GSequence *queue)
{
    return queue && !g_sequence_is_empty(queue) ? g_sequence_get(g_sequence_get_begin_iter(queue))
                                                : NULL;
}

static const struct count_facts *facts_of(const struct solver *solver, uint32_t count)
{
    return &g_array_index(solver->schedule->counts, struct count_facts, count);
}

static void set_state(struct solver *solver, struct runner *runner, enum state state)
{
    solver->holders += (state <= STATE_SPINNING) - (runner->state <= STATE_SPINNING);
    runner->state = state;
}

static double service_at(const struct runner *runner, double position)
{
    return runner->since + (position - runner->position) * runner->stretch;
}

/* Its next event is its entry, or a point before that for which another waits. */
static double next_position(const struct runner *runner)
{
    const struct place *follower = first_of(runner->followers);
    return follower ? MIN(follower->key, runner->stop) : runner->stop;
}

static void plan(struct solver *solver, struct runner *runner)
{
    enqueue(&solver->running, &runner->running, service_at(runner, next_position(runner)));
}

static void stop_waiting(struct runner *runner)
{
    dequeue(&runner->waiting);
    dequeue(&runner->yielding);
    dequeue(&runner->timer);
    runner->is_asleep = false;
}

/* It goes on from its timer, so that one release cannot recurse into others. */
static void release(struct solver *solver, struct runner *runner)
{
    stop_waiting(runner);
    enqueue(&solver->timers, &runner->timer,
            solver->now + (runner->entry.step.wakes ? solver->machine.wake_cycles : 0));
}

static void release_up_to(struct solver *solver, GSequence *queue, double key)
{
    for (struct place *first; (first = first_of(queue)) && first->key <= key;)
        release(solver, first->runner);
}

static void advance(struct solver *solver, uint32_t number, uint64_t amount)
{
    struct count *count = &solver->counts[number];
    count->value += amount;
    release_up_to(solver, count->waiters, (double)count->value);
}

/* Passes the entry in hand, and runs towards the next. */
static void go_on(struct solver *solver, struct runner *runner)
{
    struct entry *entry = &runner->entry;
    stop_waiting(runner);
    if (entry->kind == ENTRY_STEP && entry->step.kind == STEP_READ)
        advance(solver, entry->step.count + 1, entry->step.amount);
    runner->position = runner->stop + (double)entry->spun + 1;
    runner->since = solver->service;
    if (!log_read(&runner->reader, entry)) {
        runner->position = INFINITY;
        set_state(solver, runner, STATE_ENDED);
    } else {
        runner->stop = runner->position + (double)entry->work;
        set_state(solver, runner, STATE_RUNNING);
    }
    release_up_to(solver, runner->followers, runner->position);
    if (runner->state == STATE_RUNNING)
        plan(solver, runner);
}

/* These return whether the runner must wait. */
static bool await(struct solver *solver, struct runner *runner, uint32_t number, uint64_t value)
{
    struct count *count = &solver->counts[number];
    value = MIN(value, facts_of(solver, number)->total);
    if (count->value >= value)
        return false;
    enqueue(&count->waiters, &runner->waiting, (double)value);
    return true;
}

static bool yield_to(struct runner *runner, struct runner *source)
{
    if (!source->is_asleep)
        enqueue(&source->yielders, &runner->yielding, 0);
    return !source->is_asleep;
}

static bool follow(struct solver *solver, struct runner *runner, struct schedule_point point)
{
    struct runner *source = &solver->runners[point.thread];
    double position = (double)point.position;
    bool is_running = source->state == STATE_RUNNING;
    if (position <= source->position ||
        (is_running && position <= source->stop && service_at(source, position) <= solver->service))
        return false;
    enqueue(&source->followers, &runner->waiting, position);
    if (is_running)
        plan(solver, source);
    return true;
}

static bool fall_asleep(struct solver *solver, struct runner *runner, uint64_t nanoseconds)
{
    enqueue(&solver->timers, &runner->timer,
            solver->now + (double)nanoseconds * solver->machine.clock_ghz);
    runner->is_asleep = true;
    release_up_to(solver, runner->yielders, 0);
    return true;
}

static bool write_stream(struct solver *solver, struct runner *runner, struct step step)
{
    uint32_t far_end = facts_of(solver, step.count)->far_end;
    uint64_t capacity = facts_of(solver, far_end)->capacity;
    advance(solver, step.count, step.amount);
    uint64_t written = solver->counts[step.count].value;
    return written > capacity && await(solver, runner, far_end + 1, written - capacity);
}

static bool take_step(struct solver *solver, struct runner *runner, struct step step)
{
    switch (step.kind) {
    case STEP_ADVANCE:
        advance(solver, step.count, step.amount);
        return false;
    case STEP_AWAIT:
        return await(solver, runner, step.count, step.amount);
    case STEP_FOLLOW:
        return await(solver, runner, step.count, step.amount) &&
               yield_to(runner, &solver->runners[facts_of(solver, step.count)->owner]);
    case STEP_SLEEP:
        return fall_asleep(solver, runner, step.nanoseconds);
    case STEP_NAP:
        return (!runner->reader.thread->polls || await(solver, runner, step.count, step.amount)) &&
               fall_asleep(solver, runner, step.nanoseconds);
    case STEP_WRITE:
        return write_stream(solver, runner, step);
    case STEP_READ:
        solver->counts[step.count].claimed += step.amount;
        return await(solver, runner, facts_of(solver, step.count)->far_end,
                     solver->counts[step.count].claimed);
    default:
        solver->finish = solver->now;
        return false;
    }
}

static bool take_entry(struct solver *solver, struct runner *runner)
{
    const struct entry *entry = &runner->entry;
    if (entry->kind == ENTRY_STEP)
        return take_step(solver, runner, entry->step);
    return follow(solver, runner, entry->source) &&
           (entry->kind == ENTRY_SPIN || yield_to(runner, &solver->runners[entry->source.thread]));
}

static void arrive(struct solver *solver, struct runner *runner)
{
    double position = next_position(runner);
    release_up_to(solver, runner->followers, position);
    if (position < runner->stop) {
        plan(solver, runner);
        return;
    }
    dequeue(&runner->running);
    runner->position = runner->stop;
    if (take_entry(solver, runner))
        set_state(solver, runner,
                  runner->entry.kind == ENTRY_SPIN ? STATE_SPINNING : STATE_WAITING);
    else
        go_on(solver, runner);
}

/* The lower, the more likely that the program did not wait there: a write may not have blocked. */
static unsigned certainty_of(const struct runner *runner)
{
    const struct entry *entry = &runner->entry;
    if (entry->kind != ENTRY_STEP || entry->step.kind == STEP_FOLLOW)
        return 0;
    if (entry->step.kind == STEP_WRITE)
        return 1;
    if (entry->step.amount == STEP_ALL)
        return 2;
    return entry->step.kind == STEP_READ ? 3 : 4;
}

/* All that are left wait for each other, so one of the waits was a wrong guess. */
static bool break_cycle(struct solver *solver)
{
    struct runner *weakest = NULL;
    for (unsigned i = 0; i < solver->schedule->threads->len; i++) {
        struct runner *runner = &solver->runners[i];
        if (runner->state != STATE_ENDED &&
            (!weakest || certainty_of(runner) < certainty_of(weakest)))
            weakest = runner;
    }
    if (weakest)
        go_on(solver, weakest);
    return weakest != NULL;
}

static bool play_event(struct solver *solver)
{
    const struct place *running = first_of(solver->running), *timer = first_of(solver->timers);
    if (!running && !timer)
        return break_cycle(solver);
    int cores = (int)solver->machine.cores;
    double slowdown = cores && solver->holders > cores ? (double)solver->holders / cores : 1;
    double arrival =
        running ? solver->now + MAX(running->key - solver->service, 0) * slowdown : INFINITY;
    if (!running || (timer && timer->key <= arrival)) {
        solver->service += (timer->key - solver->now) / slowdown;
        solver->now = timer->key;
        go_on(solver, timer->runner);
    } else {
        solver->service = MAX(solver->service, running->key);
        solver->now = arrival;
        arrive(solver, running->runner);
    }
    return true;
}

static void start_runner(struct solver *solver, const struct schedule_thread *thread)
{
    struct runner *runner = &solver->runners[thread->number];
    bool is_stretched = thread->busy_cycles && thread->logged_cycles;
    *runner = (struct runner){
        .state = STATE_WAITING,
        .reader.thread = thread,
        .stretch = is_stretched ? (double)thread->busy_cycles / (double)thread->logged_cycles : 1,
        .stop = -1,
        .running.runner = runner,
        .timer.runner = runner,
        .waiting.runner = runner,
        .yielding.runner = runner};
    go_on(solver, runner);
}

double schedule_solve(const struct schedule *schedule, struct schedule_machine machine)
{
    struct solver solver = {.schedule = schedule,
                            .machine = machine,
                            .runners = g_new(struct runner, schedule->threads->len),
                            .counts = g_new0(struct count, schedule->counts->len)};
    for (unsigned i = 0; i < schedule->threads->len; i++)
        start_runner(&solver, schedule->threads->pdata[i]);
    while (play_event(&solver)) {
    }
    for (unsigned i = 0; i < schedule->threads->len; i++) {
        g_clear_pointer(&solver.runners[i].followers, g_sequence_free);
        g_clear_pointer(&solver.runners[i].yielders, g_sequence_free);
    }
    for (unsigned i = 0; i < schedule->counts->len; i++)
        g_clear_pointer(&solver.counts[i].waiters, g_sequence_free);
    g_clear_pointer(&solver.running, g_sequence_free);
    g_clear_pointer(&solver.timers, g_sequence_free);
    g_free(solver.runners);
    g_free(solver.counts);
    return solver.finish / machine.clock_ghz;
}
