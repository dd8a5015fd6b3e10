#include "sim/engine/weave.h"

#include "base/hot.h"
#include "sim/engine/bandwidth.h"
#include "sim/engine/shared_block.h"
#include "sim/model/outer_caches.h"
#include "sim/schedule/schedule.h"

enum {
    /* The look-ahead must hold a quantum of each thread, even if most of its accesses have notes.
     */
    CHUNKS_PER_THREAD = 32,
    MAX_CHUNKS = 256,
    PASSED_POINTS = 1 << 15,
};

/* When a thread passed a point. */
struct passing {
    uint64_t point, true_time, woven_time;
    struct schedule_point place;
};

struct weave {
    GPtrArray *strands;
    GPtrArray *ready; /* a binary heap, by time */
    GQueue chunks;
    GAsyncQueue *spare_chunks;
    unsigned living, max_living;
    uint64_t now; /* woven: no thread runs before it */
    GArray *line_uses;
    struct shared_lines lines;
    struct bandwidth bandwidth;
    struct passing passings[PASSED_POINTS]; /* the latest, by a hash */
};

struct weave *weave_new(const struct cpu_parameters *cpu, GArray *line_uses)
{
    struct weave *weave = g_new0(struct weave, 1);
    weave->strands = g_ptr_array_new_with_free_func(g_free);
    weave->ready = g_ptr_array_new();
    weave->spare_chunks = g_async_queue_new_full(g_free);
    weave->line_uses = line_uses;
    weave->lines = (struct shared_lines){.ownership = ownership_new(cpu),
                                         .uses = line_uses_new(),
                                         .line_bits = line_bits_of(cpu),
                                         .atomic_cycles = (unsigned)cpu->atomic_latency};
    weave->lines.locks.cpu = cpu;
    bandwidth_init(&weave->bandwidth, cpu);
    return weave;
}

void weave_free(struct weave *weave)
{
    weave_drain(weave);
    line_uses_close(weave->lines.uses, weave->line_uses);
    ownership_free(weave->lines.ownership);
    g_async_queue_unref(weave->spare_chunks);
    g_ptr_array_unref(weave->ready);
    g_ptr_array_unref(weave->strands);
    g_free(weave);
}

struct chunk *weave_new_chunk(struct weave *weave)
{
    struct chunk *chunk = g_async_queue_try_pop(weave->spare_chunks);
    if (!chunk)
        chunk = g_new(struct chunk, 1);
    chunk->weave = weave;
    chunk->segment_count = 0;
    return chunk;
}

static bool is_before(const struct strand *a, const struct strand *b)
{
    return a->time != b->time ? a->time < b->time : a->index < b->index;
}

static void make_ready(struct weave *weave, struct strand *strand)
{
    strand->time = strand_woven_time(strand);
    g_ptr_array_add(weave->ready, strand);
    void **heap = weave->ready->pdata;
    unsigned at = weave->ready->len - 1;
    for (; at && is_before(strand, heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = strand;
}

/* Takes the earliest from the heap, and puts `strand` in. */
static struct strand *exchange(struct weave *weave, struct strand *strand)
{
    void **heap = weave->ready->pdata;
    struct strand *earliest = heap[0];
    unsigned at = 0, count = weave->ready->len;
    for (unsigned child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && is_before(heap[child + 1], heap[child]);
        if (!is_before(heap[child], strand))
            break;
        heap[at] = heap[child];
    }
    heap[at] = strand;
    return earliest;
}

static struct strand *take_earliest(struct weave *weave)
{
    struct strand *last = g_ptr_array_steal_index_fast(weave->ready, weave->ready->len - 1);
    return weave->ready->len ? exchange(weave, last) : last;
}

static struct passing *passing_of(struct weave *weave, uint64_t point)
{
    return &weave->passings[(point + scatter_twice(point_thread(point))) % PASSED_POINTS];
}

static void wake_waiters(struct weave *weave, struct strand *strand)
{
    strand->first_needed = UINT64_MAX;
    for (struct strand **link = &strand->waiters; *link;) {
        struct strand *waiter = *link;
        if (waiter->needs <= strand->point) {
            *link = waiter->next_waiter;
            make_ready(weave, waiter);
        } else {
            strand->first_needed = MIN(strand->first_needed, waiter->needs);
            link = &waiter->next_waiter;
        }
    }
}

static void pass_point(struct weave *weave, struct strand *strand)
{
    struct passing *passing = passing_of(weave, ++strand->point);
    *passing = (struct passing){.point = strand->point,
                                .true_time = strand_true_time(strand),
                                .woven_time = strand_woven_time(strand)};
    if (strand->outputs.schedule)
        passing->place = schedule_here(strand->outputs.schedule, core_counted_ticks(strand->core));
    if (strand->waiters && strand->first_needed <= strand->point)
        wake_waiters(weave, strand);
}

/* A point comes earlier in the trace than any wait for it, so some strand can always run. */
static bool must_wait(struct weave *weave, struct strand *strand, uint64_t point)
{
    struct strand *other = weave->strands->pdata[point_thread(point)];
    if (other->point >= point)
        return false;
    other->first_needed = other->waiters ? MIN(other->first_needed, point) : point;
    strand->needs = point;
    strand->next_waiter = other->waiters;
    other->waiters = strand;
    return true;
}

/* NULL if it is long past. */
static const struct passing *find_passing(struct weave *weave, uint64_t point)
{
    const struct passing *passing = passing_of(weave, point);
    return passing->point == point ? passing : NULL;
}

/* Returns the cycles that it has waited. */
static uint64_t catch_up(struct strand *strand, const struct passing *passing, bool takes_time)
{
    uint64_t wait = takes_time ? excess(passing->true_time, strand_true_time(strand)) : 0;
    if (wait)
        locks_forget(&strand->locks);
    strand->true_lead += wait;
    strand->woven_lead += excess(passing->woven_time, strand_woven_time(strand));
    return wait;
}

static void follow(struct weave *weave, struct strand *strand, const struct shared_block *block,
                   const struct note *note)
{
    const struct passing *passing = find_passing(weave, note->address);
    if (!passing)
        return;
    uint64_t wait = catch_up(strand, passing, true), before = core_counted_ticks(strand->core);
    struct schedule_thread *schedule = strand->outputs.schedule;
    if (note->flags & NOTE_SPINS)
        shared_block_spin(strand, block, note, wait);
    uint64_t ticks = core_counted_ticks(strand->core);
    if (schedule && note->flags & NOTE_SPINS)
        schedule_spin(schedule, ticks, ticks - before, passing->place);
    else if (schedule)
        schedule_follow(schedule, ticks, passing->place);
}

/* Returns the events that are left, or NULL if it must wait. */
static union event *run_shared_block(struct weave *weave, struct strand *strand, union event *stop)
{
    struct shared_block block = shared_block_at(stop);
    unsigned flags = 0;
    for (const struct note *note = block.notes; note < block.end; note++) {
        flags |= note->flags;
        if (note->flags & (NOTE_FOLLOWS | NOTE_SPINS) && must_wait(weave, strand, note->address))
            return NULL;
        if (note->flags & NOTE_CONTENDED && note->use == USE_ATOMIC &&
            !shared_block_try_lock(&weave->lines, strand, &block, note))
            return stop;
    }
    for (const struct note *note = block.notes; note < block.end; note++)
        if (note->flags & (NOTE_FOLLOWS | NOTE_SPINS))
            follow(weave, strand, &block, note);
        else if (note->flags & (NOTE_MOVED | NOTE_CONTENDED))
            shared_block_access(&weave->lines, strand, &block, note);
    stop->fetch_event = block.header->fetch_event;
    core_run_block(strand->core, stop);
    for (const struct note *note = block.notes; flags & NOTE_IS_POINT && note < block.end; note++)
        if (note->flags & NOTE_IS_POINT)
            pass_point(weave, strand);
    return (union event *)block.end;
}

static void end_strand(struct weave *weave, struct strand *strand)
{
    strand_read_counters(strand);
    g_clear_pointer(&strand->core, core_free);
    weave->living--;
}

/* Likewise. */
static union event *run_stop(struct weave *weave, struct strand *strand, union event *stop)
{
    enum stop_kind kind = stop_kind_of(stop->mark);
    if (kind == STOP_BLOCK)
        return run_shared_block(weave, strand, stop);
    if (kind == STOP_CALL) {
        struct strand_call *call = (struct strand_call *)(stop + 1);
        call->run(call->context, strand, call->arguments);
        return (union event *)(call + 1);
    }
    uint64_t value = stop[1].mark;
    if (kind == STOP_AWAIT || kind == STOP_FOLLOW) {
        if (must_wait(weave, strand, value))
            return NULL;
        if (find_passing(weave, value))
            catch_up(strand, find_passing(weave, value), kind == STOP_AWAIT);
    } else if (kind == STOP_POINT) {
        pass_point(weave, strand);
    } else if (kind == STOP_KERNEL) {
        strand_pass(strand, value);
    } else if (kind == STOP_SLEEP) {
        strand->true_lead += value;
    } else {
        end_strand(weave, strand);
    }
    return stop + 2;
}

static void share_memory(struct weave *weave, struct strand *strand, uint64_t start)
{
    uint64_t lines = core_take_memory_traffic(strand->core);
    if (!lines || weave->living < 2)
        return;
    uint64_t end = strand_woven_time(strand);
    uint64_t done = bandwidth_book(&weave->bandwidth, start + strand->woven_lead, end, lines);
    if (done)
        core_hold_memory(strand->core, done - strand->woven_lead);
}

/* Runs a stop or a slice. Returns whether the strand can go on. */
static bool step(struct weave *weave, struct strand *strand)
{
    struct segment *segment = strand->first;
    union event *next = segment->start;
    uint64_t start = strand->time - strand->woven_lead;
    if (event_is_stop(*next))
        next = run_stop(weave, strand, next);
    else
        next += core_run_slice(strand->core, next, segment->end) - next;
    if (!next)
        return false;
    if (strand->core) {
        share_memory(weave, strand, start);
        strand->time = strand_woven_time(strand);
    }
    segment->start = next;
    if (next < segment->end)
        return true;
    segment->chunk->unfinished--;
    strand->first = segment->next;
    return strand->first;
}

static void finish_oldest_chunk(struct weave *weave)
{
    struct chunk *chunk = g_queue_pop_head(&weave->chunks);
    struct strand *strand = NULL;
    while (chunk->unfinished) {
        if (!strand)
            strand = take_earliest(weave);
        else if (weave->ready->len && is_before(weave->ready->pdata[0], strand))
            strand = exchange(weave, strand);
        /* A waiter is behind until it has caught up with its point. */
        weave->now = later(weave->now, strand->time);
        strand = step(weave, strand) ? strand : NULL;
    }
    if (strand)
        make_ready(weave, strand);
    g_async_queue_push(weave->spare_chunks, chunk);
}

static void add_strand(struct weave *weave, struct strand *strand)
{
    if (!strand->index)
        weave->lines.image = strand->outputs.number;
    g_ptr_array_add(weave->strands, strand);
    strand->point = point_before_all(strand->index);
    core_take_memory_traffic(strand->core);
    weave->living++;
    weave->max_living = MAX(weave->max_living, weave->living);
}

void weave_add(struct chunk *chunk)
{
    struct weave *weave = chunk->weave;
    chunk->unfinished = chunk->segment_count;
    for (struct segment *segment = chunk->segments;
         segment < chunk->segments + chunk->segment_count; segment++) {
        struct strand *strand = segment->strand;
        if (strand->index == weave->strands->len)
            add_strand(weave, strand);
        if (strand->first) {
            strand->last = strand->last->next = segment;
            continue;
        }
        strand->first = strand->last = segment;
        strand->woven_lead += excess(weave->now, strand_woven_time(strand));
        make_ready(weave, strand);
    }
    g_queue_push_tail(&weave->chunks, chunk);
    if (weave->chunks.length > MIN(MAX_CHUNKS, CHUNKS_PER_THREAD * MAX(2, weave->max_living)))
        finish_oldest_chunk(weave);
}

void weave_drain(struct weave *weave)
{
    while (weave->chunks.length)
        finish_oldest_chunk(weave);
}
