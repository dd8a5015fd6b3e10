/* Most calls are deferred. While a node's path is the whole stack, the node tells which routines
 * and edges are in progress, so a call need only be added to it, and the other sums follow at the
 * end. An open call that turns out to need more is settled: started in full, as of its time. */
#include "run/calls/call_log.h"

#include "profile/call_tree.h"
#include "sim/model/counters.h"

enum {
    /* Past this many nodes, a new path keeps only its calls that have lasted long; and they must
     * last twice as long each time that the tree has grown by another step. */
    WHOLE_NODES = 1 << 15,
    NODES_PER_STEP = 1 << 13,
    LONG_CALL_BITS = 16, /* of instructions */
    MAX_SPANS = 1 << 14,
    BATCH_MARKS = 1 << 12,
};

struct open_call {
    uint64_t instructions, ticks; /* at its start */
    uint64_t order, number;       /* among the thread's calls; among the routine's, if measured */
    uint64_t earlier_ticks;       /* of a measured one, before it was reopened */
    uint32_t node, edge, routine;
    bool is_reopened;
};

struct suspended_call {
    struct timed_call timed; /* its `cycles` are ticks */
    uint32_t routine, depth;
};

struct listener {
    struct call_log *log;
    uint32_t thread, depth;
    uint32_t lasting;        /* this many of the open calls have lasted long */
    uint32_t settled;        /* this many are not deferred */
    uint32_t whole;          /* this many of those have the stack as their node's path */
    struct open_call *calls; /* from 1; the first stands for no call */
    size_t capacity;
    uint64_t instructions, ticks; /* up to which the nodes have their own costs */
    uint64_t started;
    uint64_t kernel_ticks;              /* so far, which the core's do not include */
    GArray *open_routines, *open_edges; /* how many calls of each are in progress */
    GArray *resumed;                    /* the suspended calls that are still to be reopened */
};

struct pending_marks {
    struct listener *listener;
    size_t count;
    struct mark marks[BATCH_MARKS];
    uint64_t ticks[BATCH_MARKS];
};

#define ROUTINE(log, index) (&g_array_index((log)->routines, struct logged_routine, index))
#define NODE(log, index) (&g_array_index((log)->nodes, struct logged_node, index))
#define EDGE(log, index) (&g_array_index((log)->edges, struct logged_edge, index))

static GArray *new_list(unsigned size)
{
    return g_array_set_size(g_array_new(false, true, size), 1);
}

struct call_log *call_log_new(bool measures)
{
    struct call_log *log = g_new0(struct call_log, 1);
    log->routines = new_list(sizeof(struct logged_routine));
    log->nodes = new_list(sizeof(struct logged_node));
    log->edges = new_list(sizeof(struct logged_edge));
    log->spans = g_array_new(false, false, sizeof(struct logged_span));
    log->shortest_span = 1;
    log->callee_filters = new_list(sizeof(uint16_t));
    log->suspended = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    log->deferred = new_list(sizeof(struct call_sum));
    log->measures = measures;
    log->pending = g_new0(struct pending_marks, 1);
    call_index_init(&log->node_index);
    call_index_init(&log->edge_index);
    return log;
}

void call_log_free(struct call_log *log)
{
    for (unsigned i = 0; i < log->routines->len; i++) {
        if (ROUTINE(log, i)->variation)
            variation_clear(ROUTINE(log, i)->variation);
        g_free(ROUTINE(log, i)->variation);
    }
    g_array_unref(log->routines);
    g_array_unref(log->nodes);
    g_array_unref(log->edges);
    g_array_unref(log->spans);
    g_array_unref(log->callee_filters);
    g_hash_table_unref(log->suspended);
    g_array_unref(log->deferred);
    g_free(log->pending);
    call_index_clear(&log->node_index);
    call_index_clear(&log->edge_index);
    g_free(log);
}

static uint64_t edge_key(uint32_t caller, uint32_t callee)
{
    return (uint64_t)caller << 32 | callee;
}

OUT_OF_LINE static struct call_slot *add_edge(struct call_log *log, uint32_t caller,
                                              uint32_t callee)
{
    uint64_t key = edge_key(caller, callee);
    struct logged_edge edge = {.caller = caller, .callee = callee};
    call_index_add(&log->edge_index, (struct call_slot){.key = key, .edge = log->edges->len});
    g_array_append_val(log->edges, edge);
    return call_index_find(&log->edge_index, key);
}

/* The slot's `node` is the cut one to which the edge led last, or 0. */
ALWAYS_INLINE struct call_slot *find_edge(struct call_log *log, uint32_t caller, uint32_t callee)
{
    if (unlikely(!caller))
        return &log->no_edge;
    struct call_slot *slot = call_index_find(&log->edge_index, edge_key(caller, callee));
    return likely(slot->key) ? slot : add_edge(log, caller, callee);
}

/* Each thread has its own roots. */
static uint64_t node_key(const struct listener *listener, uint32_t parent, uint32_t routine,
                         bool is_cut)
{
    return (uint64_t)(parent ? parent : ~listener->thread) << 32 | routine << 1 | is_cut;
}

static uint16_t filter_bit(uint32_t routine)
{
    return (uint16_t)(1U << routine % 16);
}

/* NULL if there is none. */
ALWAYS_INLINE const struct call_slot *find_path(const struct listener *listener, uint32_t parent,
                                                uint32_t routine, bool is_cut)
{
    struct call_log *log = listener->log;
    if (!is_cut && !(g_array_index(log->callee_filters, uint16_t, parent) & filter_bit(routine)))
        return NULL;
    const struct call_slot *slot =
        call_index_find(&log->node_index, node_key(listener, parent, routine, is_cut));
    return slot->key ? slot : NULL;
}

static void add_path(const struct listener *listener, uint32_t parent, uint32_t routine,
                     bool is_cut, struct call_slot path)
{
    struct call_log *log = listener->log;
    path.key = node_key(listener, parent, routine, is_cut);
    call_index_add(&log->node_index, path);
    if (!is_cut)
        g_array_index(log->callee_filters, uint16_t, parent) |= filter_bit(routine);
}

static uint32_t add_node(struct listener *listener, uint32_t parent, uint32_t routine,
                         uint32_t edge, bool is_cut)
{
    struct call_log *log = listener->log;
    struct logged_node node = {.parent = parent,
                               .routine = routine,
                               .thread = listener->thread,
                               .depth = NODE(log, parent)->depth + 1,
                               .is_cut = is_cut};
    add_path(listener, parent, routine, is_cut,
             (struct call_slot){.node = log->nodes->len, .edge = edge});
    g_array_append_val(log->nodes, node);
    g_array_set_size(log->callee_filters, log->nodes->len);
    g_array_set_size(log->deferred, log->nodes->len);
    return log->nodes->len - 1;
}

/* The node for a call from the open one at `caller`, placed under the open one at `anchor`. */
OUT_OF_LINE static uint32_t place_call(struct listener *listener, uint32_t anchor, uint32_t caller,
                                       uint32_t routine, uint32_t edge)
{
    const struct call_log *log = listener->log;
    uint32_t parent = listener->calls[anchor].node;
    if (NODE(log, parent)->routine == routine)
        return parent;
    if (NODE(log, parent)->depth == CALL_MAX_DEPTH)
        parent = NODE(log, parent)->parent;
    bool is_cut = parent != listener->calls[caller].node ||
                  NODE(log, parent)->routine != listener->calls[caller].routine;
    const struct call_slot *known = find_path(listener, parent, routine, is_cut);
    return known ? known->node : add_node(listener, parent, routine, edge, is_cut);
}

/* The deepest open call under which the bound on the tree lets a new path go on. */
ALWAYS_INLINE uint32_t find_anchor(struct listener *listener)
{
    const struct call_log *log = listener->log;
    if (log->nodes->len <= WHOLE_NODES)
        return listener->depth;
    unsigned bits = MIN(63, LONG_CALL_BITS + (log->nodes->len - WHOLE_NODES) / NODES_PER_STEP);
    for (; listener->lasting < listener->depth; listener->lasting++) {
        struct open_call *call = &listener->calls[listener->lasting + 1];
        if (!((listener->instructions - call->instructions) >> bits))
            break;
        NODE(log, call->node)->self.calls -= !call->is_reopened;
        call->node =
            place_call(listener, listener->lasting, listener->lasting, call->routine, call->edge);
        NODE(log, call->node)->self.calls += !call->is_reopened;
    }
    return listener->lasting;
}

ALWAYS_INLINE struct call_slot find_new_path(struct listener *listener, uint32_t routine)
{
    struct call_log *log = listener->log;
    const struct open_call *caller = &listener->calls[listener->depth];
    struct call_slot *edge = find_edge(log, caller->routine, routine);
    struct call_slot path = {.node = caller->node, .edge = edge->edge};
    if (unlikely(caller->routine == routine)) {
        add_path(listener, caller->node, routine, false, path);
        return path;
    }
    uint32_t anchor = find_anchor(listener), parent = listener->calls[anchor].node;
    path.node = edge->node;
    if (likely(path.node && parent && NODE(log, path.node)->parent == parent &&
               parent != caller->node))
        return path;
    path.node = place_call(listener, anchor, listener->depth, routine, path.edge);
    if (path.edge && NODE(log, path.node)->parent == parent && NODE(log, path.node)->is_cut)
        edge->node = path.node;
    return path;
}

ALWAYS_INLINE void count_open(GArray *counts, uint32_t index)
{
    if (unlikely(index >= counts->len))
        g_array_set_size(counts, index + 1);
    g_array_index(counts, uint32_t, index)++;
}

/* Returns its number among the routine's. */
ALWAYS_INLINE uint64_t count_call(struct listener *listener, const struct open_call *call)
{
    struct call_log *log = listener->log;
    NODE(log, call->node)->self.calls += !call->is_reopened;
    EDGE(log, call->edge)->inclusive.calls += !call->is_reopened;
    count_open(listener->open_routines, call->routine);
    count_open(listener->open_edges, call->edge);
    return ROUTINE(log, call->routine)->inclusive.calls += !call->is_reopened;
}

ALWAYS_INLINE void start_call(struct listener *listener, uint32_t routine, bool is_measured,
                              bool is_reopened)
{
    struct call_log *log = listener->log;
    if (unlikely(routine >= log->routines->len))
        g_array_set_size(log->routines, routine + 1);
    uint32_t parent = listener->calls[listener->depth].node;
    const struct call_slot *known = find_path(listener, parent, routine, false);
    struct call_slot path = known ? *known : find_new_path(listener, routine);
    if (listener->whole == listener->depth)
        listener->whole += path.node != parent && NODE(log, path.node)->parent == parent &&
                           !NODE(log, path.node)->is_cut;
    if (unlikely(++listener->depth == listener->capacity)) {
        listener->capacity *= 2;
        listener->calls = g_renew(struct open_call, listener->calls, listener->capacity);
    }
    listener->settled = listener->depth;
    struct open_call call = {.instructions = listener->instructions,
                             .ticks = listener->ticks,
                             .order = listener->started++,
                             .node = path.node,
                             .edge = path.edge,
                             .routine = routine,
                             .is_reopened = is_reopened};
    uint64_t number = count_call(listener, &call);
    call.number = is_measured ? number : 0;
    listener->calls[listener->depth] = call;
}

/* Gives the time up to now to the innermost settled call. */
ALWAYS_INLINE void advance(struct listener *listener, uint64_t instructions, uint64_t ticks)
{
    struct call_sum *self = &NODE(listener->log, listener->calls[listener->settled].node)->self;
    self->instructions += instructions - listener->instructions;
    self->ticks += ticks - listener->ticks;
    listener->instructions = instructions;
    listener->ticks = ticks;
}

OUT_OF_LINE static void settle(struct listener *listener)
{
    for (; listener->settled < listener->depth; listener->whole = ++listener->settled) {
        struct open_call *call = &listener->calls[listener->settled + 1];
        call->routine = NODE(listener->log, call->node)->routine;
        call->number = call->earlier_ticks = 0;
        call->is_reopened = false;
        advance(listener, call->instructions, call->ticks);
        count_call(listener, call);
    }
}

/* No call is shorter than one inside it, so what is kept still nests. */
OUT_OF_LINE static void keep_span(struct listener *listener, const struct open_call *call)
{
    struct call_log *log = listener->log;
    struct logged_span span = {call->ticks,   listener->ticks,  call->order,
                               call->routine, listener->thread, listener->depth - 1};
    g_array_append_val(log->spans, span);
    if (log->spans->len < MAX_SPANS)
        return;
    struct logged_span *spans = (struct logged_span *)log->spans->data;
    while (log->spans->len > MAX_SPANS / 4 * 3) {
        log->shortest_span = MAX(TICKS_PER_CYCLE, 2 * log->shortest_span);
        unsigned kept = 0;
        for (unsigned i = 0; i < log->spans->len; i++)
            if (spans[i].end - spans[i].start >= log->shortest_span)
                spans[kept++] = spans[i];
        g_array_set_size(log->spans, kept);
    }
}

/* Of the innermost call. */
static struct suspended_call so_far(const struct listener *listener)
{
    const struct open_call *call = &listener->calls[listener->depth];
    uint64_t ticks = call->earlier_ticks + listener->ticks - call->ticks;
    return (struct suspended_call){
        {call->number, call->ticks >> TICK_BITS, ticks, listener->thread},
        call->routine,
        listener->depth};
}

OUT_OF_LINE static void measure(struct call_log *log, struct suspended_call call)
{
    struct logged_routine *routine = ROUTINE(log, call.routine);
    if (!routine->variation)
        routine->variation = g_new0(struct variation, 1);
    call.timed.cycles = (call.timed.cycles + TICKS_PER_CYCLE / 2) >> TICK_BITS;
    variation_add(routine->variation, call.timed);
}

ALWAYS_INLINE void end_call(struct listener *listener)
{
    struct call_log *log = listener->log;
    const struct open_call *call = &listener->calls[listener->depth];
    uint64_t instructions = listener->instructions - call->instructions;
    uint64_t ticks = listener->ticks - call->ticks;
    if (!--g_array_index(listener->open_routines, uint32_t, call->routine)) {
        ROUTINE(log, call->routine)->inclusive.instructions += instructions;
        ROUTINE(log, call->routine)->inclusive.ticks += ticks;
    }
    if (!--g_array_index(listener->open_edges, uint32_t, call->edge)) {
        EDGE(log, call->edge)->inclusive.instructions += instructions;
        EDGE(log, call->edge)->inclusive.ticks += ticks;
    }
    if (unlikely(ticks >= log->shortest_span))
        keep_span(listener, call);
    if (unlikely(call->number))
        measure(log, so_far(listener));
    listener->settled = --listener->depth;
    listener->whole = MIN(listener->whole, listener->depth);
    listener->lasting = MIN(listener->lasting, listener->depth);
}

static void suspend(struct listener *listener, void *coroutine)
{
    GArray *measured = NULL;
    for (; listener->depth; end_call(listener)) {
        if (!listener->calls[listener->depth].number)
            continue;
        if (!measured)
            measured = g_array_new(false, false, sizeof(struct suspended_call));
        struct suspended_call call = so_far(listener);
        g_array_append_val(measured, call);
        listener->calls[listener->depth].number = 0;
    }
    if (measured)
        g_hash_table_insert(listener->log->suspended, coroutine, measured);
}

static void reopen(struct listener *listener, uint32_t routine)
{
    start_call(listener, routine, false, true);
    GArray *resumed = listener->resumed;
    if (!resumed || !resumed->len)
        return;
    const struct suspended_call *next =
        &g_array_index(resumed, struct suspended_call, resumed->len - 1);
    if (next->depth != listener->depth)
        return;
    listener->calls[listener->depth].number = next->timed.number;
    listener->calls[listener->depth].earlier_ticks = next->timed.cycles;
    g_array_set_size(resumed, resumed->len - 1);
}

/* Measures the calls that were not reopened, and will not be. */
static void forget_resumed(struct listener *listener)
{
    g_autoptr(GArray) left = g_steal_pointer(&listener->resumed);
    for (unsigned i = 0; left && i < left->len; i++)
        measure(listener->log, g_array_index(left, struct suspended_call, i));
}

OUT_OF_LINE static void add_coroutine_mark(struct listener *listener, uint64_t meaning)
{
    void *coroutine = GUINT_TO_POINTER((uint32_t)meaning), *measured = NULL;
    if (meaning & CALL_MARK_REOPENED) {
        reopen(listener, (uint32_t)meaning);
    } else if (meaning & CALL_MARK_SUSPEND) {
        suspend(listener, coroutine);
    } else {
        forget_resumed(listener);
        g_hash_table_steal_extended(listener->log->suspended, coroutine, NULL, &measured);
        listener->resumed = measured;
    }
}

ALWAYS_INLINE void add_mark(struct listener *listener, struct mark mark, uint64_t ticks)
{
    if (unlikely(mark.meaning & CALL_MARK_KERNEL)) {
        listener->kernel_ticks += (uint64_t)(uint32_t)mark.meaning << TICK_BITS;
        return;
    }
    if (listener->settled < listener->depth)
        settle(listener);
    advance(listener, mark.instructions, ticks + listener->kernel_ticks);
    if (unlikely(mark.meaning >= CALL_MARK_REOPENED)) {
        add_coroutine_mark(listener, mark.meaning);
        return;
    }
    while (listener->depth > (mark.meaning >> 32 & MAX_STACK_DEPTH))
        end_call(listener);
    if ((uint32_t)mark.meaning) {
        start_call(listener, (uint32_t)mark.meaning, mark.meaning & CALL_MARK_MEASURED, false);
    }
}

/* Takes marks for as long as their calls can be deferred, and returns how many. It may have ended
 * some of the next one's calls. `ticks` may be NULL. */
ALWAYS_INLINE size_t defer_calls(struct listener *listener, const struct mark *marks,
                                 const uint64_t *ticks, size_t count)
{
    const struct call_log *log = listener->log;
    const struct call_index index = log->node_index;
    struct call_sum *sums = (struct call_sum *)log->deferred->data;
    struct open_call *calls = listener->calls, *call = calls + listener->depth;
    const struct open_call *settled = calls + listener->settled;
    const struct open_call *last = calls + listener->capacity - 1;
    size_t done = 0;
    for (; done < count && likely(marks[done].meaning < CALL_MARK_MEASURED); done++) {
        struct mark mark = marks[done];
        uint64_t now = ticks ? ticks[done] + listener->kernel_ticks : 0;
        const struct open_call *kept = calls + (mark.meaning >> 32);
        if (unlikely(kept < settled))
            break;
        for (; call > kept && (!ticks || now - call->ticks < log->shortest_span); call--) {
            sums[call->node].calls++;
            sums[call->node].instructions += mark.instructions - call->instructions;
            if (ticks)
                sums[call->node].ticks += now - call->ticks;
        }
        if (unlikely(call > kept))
            break;
        uint32_t routine = (uint32_t)mark.meaning;
        if (!routine)
            continue;
        const struct call_slot *path =
            call_index_find(&index, node_key(listener, call->node, routine, false));
        if (unlikely(!path->key || path->node == call->node || call == last))
            break;
        call++;
        call->instructions = mark.instructions;
        call->ticks = now;
        call->order = ticks ? listener->started++ : 0;
        call->node = path->node;
        call->edge = path->edge;
    }
    listener->depth = (uint32_t)(call - calls);
    return done;
}

static void add_sum(struct call_sum *sum, struct call_sum more)
{
    sum->calls += more.calls;
    sum->instructions += more.instructions;
    sum->ticks += more.ticks;
}

/* Adds the deferred calls of one node to the other sums. */
static void add_deferred(struct call_log *log, struct logged_node *node, struct call_sum sum)
{
    struct logged_node *parent = NODE(log, node->parent);
    bool is_in_routine = false, is_in_edge = false;
    for (const struct logged_node *outer = parent; outer->depth; outer = NODE(log, outer->parent)) {
        bool is_same = outer->routine == node->routine;
        is_in_routine |= is_same;
        is_in_edge |= is_same && NODE(log, outer->parent)->routine == parent->routine;
    }
    const struct call_sum calls_only = {.calls = sum.calls};
    uint32_t edge = find_edge(log, parent->routine, node->routine)->edge;
    add_sum(&ROUTINE(log, node->routine)->inclusive, is_in_routine ? calls_only : sum);
    add_sum(&EDGE(log, edge)->inclusive, is_in_edge ? calls_only : sum);
    add_sum(&node->self, sum);
    parent->self.instructions -= sum.instructions;
    parent->self.ticks -= sum.ticks;
}

void call_log_finish(struct call_log *log)
{
    for (unsigned i = 1; i < log->nodes->len; i++) {
        struct call_sum *sum = &g_array_index(log->deferred, struct call_sum, i);
        if (sum->calls)
            add_deferred(log, NODE(log, i), *sum);
        *sum = (struct call_sum){0};
    }
}

/* `ticks` may be NULL. */
ALWAYS_INLINE void add_marks(struct listener *listener, const struct mark *marks,
                             const uint64_t *ticks, size_t count)
{
    const struct call_log *log = listener->log;
    for (size_t i = 0; i < count; i++) {
        if (listener->whole == listener->settled && !log->measures) {
            i += defer_calls(listener, marks + i, ticks ? ticks + i : NULL, count - i);
            if (i == count)
                break;
        }
        add_mark(listener, marks[i], ticks ? ticks[i] : 0);
    }
}

OUT_OF_LINE static void add_pending(struct pending_marks *pending)
{
    if (pending->count)
        add_marks(pending->listener, pending->marks, pending->ticks, pending->count);
    pending->count = 0;
}

OUT_OF_LINE static void end_listener(struct listener *listener)
{
    add_pending(listener->log->pending);
    listener->log->pending->listener = NULL;
    forget_resumed(listener);
    g_array_unref(listener->open_routines);
    g_array_unref(listener->open_edges);
    g_free(listener->calls);
    g_free(listener);
}

static void hear(void *context, struct mark mark, uint64_t ticks)
{
    struct listener *listener = context;
    struct pending_marks *pending = listener->log->pending;
    if (unlikely(pending->listener != listener || pending->count == BATCH_MARKS)) {
        add_pending(pending);
        pending->listener = listener;
    }
    size_t at = pending->count++;
    pending->marks[at].meaning = mark.meaning;
    pending->ticks[at] = ticks;
    pending->marks[at].instructions = mark.instructions;
    if (unlikely(mark.meaning & CALL_MARK_END))
        end_listener(listener);
}

static void hear_untimed(void *context, const struct mark *marks, size_t count)
{
    struct listener *listener = context;
    add_pending(listener->log->pending);
    add_marks(listener, marks, NULL, count);
}

struct mark_listener call_log_listen(void *log, unsigned thread)
{
    struct listener *listener = g_new(struct listener, 1);
    *listener = (struct listener){.log = log,
                                  .thread = thread,
                                  .calls = g_new0(struct open_call, 2),
                                  .capacity = 2,
                                  .open_routines = new_list(sizeof(uint32_t)),
                                  .open_edges = new_list(sizeof(uint32_t))};
    return (struct mark_listener){hear, listener, hear_untimed};
}
