/* Follows a thread from one stack to another. docs/guide/calls.md gives the rules. */
#include "sim/context/call_mark.h"
#include "sim/driver/walker.h"
#include "trace/format/trace.h"

#include <stdlib.h>

enum {
    MAX_CONTEXT_ACCESSES = 64,
    MAX_CONTEXT_GAP = 512, /* in bytes, between two saved registers */
    MAX_PIECE = 16,        /* of an access that QEMU reports in several */
    MIN_SAVED_REGISTERS = 5,
};

/* What the threads of one process share. */
struct process_stacks {
    struct coroutines *waiting;
    unsigned process, threads;
};

static int compare_addresses(const void *first, const void *second)
{
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

/* Of the loads or stores of a block's first `instructions`, in ascending order. */
static unsigned list_addresses(const struct code_block *block, const uint64_t *words,
                               bool of_stores, unsigned instructions, uint64_t *addresses)
{
    unsigned count = 0, latest_site = UINT_MAX;
    for (; !trace_is_block(*words) && count < MAX_CONTEXT_ACCESSES; words++) {
        unsigned site = trace_access_site(*words), index = site >> 1;
        if ((site & 1) != of_stores || index >= instructions)
            continue;
        /* QEMU passes off the accesses that deliver a signal as the last instruction's. */
        const struct instruction *instruction = &block->instructions[index]->instruction;
        if (!(of_stores ? instruction->stores : instruction->loads) ||
            (site == latest_site && trace_payload(*words) - addresses[count - 1] > MAX_PIECE))
            continue;
        addresses[count++] = trace_payload(*words);
        latest_site = site;
    }
    qsort(addresses, count, sizeof *addresses, compare_addresses);
    return count;
}

/* Most of these accesses are to the saved registers, so the median lies among those. */
static uint64_t find_restored(const struct code_block *block, const uint64_t *words)
{
    uint64_t addresses[MAX_CONTEXT_ACCESSES];
    unsigned count = list_addresses(block, words, false, block->count, addresses);
    return count ? addresses[count / 2] : 0;
}

static struct context_key find_saved(const struct code_block *block, const uint64_t *words)
{
    unsigned instructions = block->switches ? block->switches_after : block->count;
    uint64_t addresses[MAX_CONTEXT_ACCESSES];
    unsigned count = list_addresses(block, words, true, instructions, addresses);
    unsigned first = count / 2, last = first;
    while (first && addresses[first] - addresses[first - 1] <= MAX_CONTEXT_GAP)
        first--;
    while (last + 1 < count && addresses[last + 1] - addresses[last] <= MAX_CONTEXT_GAP)
        last++;
    if (last + 1 - first < MIN_SAVED_REGISTERS)
        return (struct context_key){0};
    return (struct context_key){addresses[first], addresses[last]};
}

void walker_note_context(struct walker *walker, const struct code_block *block,
                         const uint64_t *accesses)
{
    struct context_key saved = find_saved(block, accesses);
    if (block->switches) {
        walker->switching = (struct stack_switch){.depth = walker->stack.depth,
                                                  .restored = find_restored(block, accesses),
                                                  .saved = saved};
        walker->may_switch = true;
    } else if (block->is_entry || !walker->saved.first) {
        walker->saved = saved;
    } else if (saved.first >= walker->saved.first &&
               saved.first <= walker->saved.last + MAX_CONTEXT_GAP) {
        walker->saved.last = MAX(walker->saved.last, saved.last);
    }
}

static struct context_key key_to_resume(const struct walker *walker)
{
    if (walker->switching.saved.first)
        return walker->switching.saved;
    return walker->saved.first ? walker->saved : walker->key;
}

static void abandon(struct simulation *simulation, struct walker *walker, bool is_ending)
{
    struct coroutine left;
    while (coroutines_take_abandoned(walker->stacks->waiting, is_ending, &left)) {
        if (left.number) {
            walker_tell(simulation, walker, NEWS_RESUME, left.number);
            walker_send_mark(simulation, walker,
                             CALL_MARK_ABANDON | call_mark(MAX_STACK_DEPTH, left.number));
        }
        coroutine_clear(&left);
    }
}

static void leave_stack(struct simulation *simulation, struct walker *walker, bool has_ended)
{
    struct coroutine left = {
        .stack = walker->stack, .where = walker->where, .key = key_to_resume(walker)};
    if (has_ended) {
        if (walker->shown)
            walker_send_mark(simulation, walker, call_mark(0, 0));
        coroutine_clear(&left);
    } else {
        if (walker->shown) {
            left.number = simulation->suspensions++ % UINT32_MAX + 1;
            walker_send_mark(simulation, walker, CALL_MARK_SUSPEND | left.number);
            walker_tell(simulation, walker, NEWS_SUSPEND, left.number);
        }
        walker->left_key = coroutines_add(walker->stacks->waiting, left);
    }
    abandon(simulation, walker, false);
    walker->shown = 0;
    walker->saved = (struct context_key){0};
    walker->switching = (struct stack_switch){0};
}

static void start_stack(struct simulation *simulation, struct walker *walker,
                        const struct code_block *to, uint64_t key)
{
    walker->stack = (struct call_stack){0};
    open_regions_init(&walker->where, &simulation->region_sets, NULL);
    walker->key = (struct context_key){key, key};
    call_stack_step(&walker->stack, NULL, to);
}

static void resume_stack(struct simulation *simulation, struct walker *walker,
                         const struct coroutine *resumed, const struct code_block *to)
{
    walker->stack = resumed->stack;
    walker->where = resumed->where;
    walker->key = resumed->key;
    if (resumed->number) {
        walker_tell(simulation, walker, NEWS_RESUME, resumed->number);
        walker_send_mark(simulation, walker, CALL_MARK_RESUME | resumed->number);
    }
    walker_announce_calls(simulation, walker, resumed->number ? CALL_MARK_REOPENED : 0);
    call_stack_land(&walker->stack, to);
}

/* Some coroutines start as a call on a new stack. That shows when they first switch back. */
static void split_off_callee(struct simulation *simulation, struct walker *walker, size_t landing)
{
    struct coroutine callee = {.key = walker->switching.saved.first ? walker->switching.saved
                                                                    : walker->saved};
    if (!call_stack_copy_moved(&walker->stack, landing, &callee.stack))
        return;
    region_sets_split(&simulation->region_sets, &walker->where,
                      walker->stack.depth - callee.stack.depth, walker->marks_at_move,
                      &callee.where);
    coroutines_add(walker->stacks->waiting, callee);
    abandon(simulation, walker, false);
}

static bool switch_stack(struct simulation *simulation, struct walker *walker,
                         const struct code_block *from, const struct code_block *to, bool has_ended)
{
    /* A stack that ends may have been a signal's handler, which came in the midst of a switch. */
    uint64_t key = has_ended ? walker->key.first : walker->switching.restored;
    size_t landing = has_ended || walker->runs_scheduler
                         ? 0
                         : call_stack_landing(&walker->stack, to, false, MAX_SEARCH_DEPTH);
    bool is_return = has_ended ? !from->ends_signal
                               : landing && landing < walker->stack.depth &&
                                     walker->stack.frames[landing].return_address == to->address;
    struct resumption resumption = {
        .to = to,
        .key = key,
        .likeliest = has_ended ? walker->left_key : coroutines_key_of_thread(walker->number),
        .is_return = is_return,
        .own = landing ? &walker->stack : NULL,
        .own_key = walker->key};
    struct coroutine resumed;
    bool resumes = !to->is_entry && coroutines_take(walker->stacks->waiting, &resumption, &resumed);
    if (!resumes && landing) {
        split_off_callee(simulation, walker, landing);
        walker->switching.depth = 0;
        return false;
    }
    leave_stack(simulation, walker, has_ended || walker->runs_scheduler);
    /* After such a handler, the switch may have been none, and what it read is then no key. */
    if (resumes && !(has_ended && coroutine_has_address(&resumed)))
        resumed.key = (struct context_key){key, key};
    if (resumes)
        resume_stack(simulation, walker, &resumed, to);
    else
        start_stack(simulation, walker, to, key);
    walker->has_switched = true;
    walker->runs_scheduler = false;
    return true;
}

/* Another thread may take up the goroutine while this one is still in the scheduler. */
static void enter_scheduler(struct simulation *simulation, struct walker *walker,
                            const struct code_block *from, const struct code_block *to)
{
    call_stack_step(&walker->stack, from, to);
    call_stack_hide_new(&walker->stack);
    walker->switching = (struct stack_switch){0};
    leave_stack(simulation, walker, false);
    start_stack(simulation, walker, to, 0);
    walker->runs_scheduler = true;
}

static bool is_transfer(const struct code_block *from, const struct code_block *to)
{
    return (from->flow == FLOW_RETURN || from->flow == FLOW_INDIRECT_JUMP) &&
           !code_block_falls_through(from, to);
}

bool walker_step_stacks(struct simulation *simulation, struct walker *walker,
                        const struct code_block *from, const struct code_block *to)
{
    struct call_stack *stack = &walker->stack;
    if (to->parks && walker->has_switched && !walker->runs_scheduler) {
        enter_scheduler(simulation, walker, from, to);
        return true;
    }
    /* The frames above those of a switch are a signal's handler. */
    if (walker->switching.depth == stack->depth) {
        if (is_transfer(from, to) && !stack->frames[stack->depth - 1].relays)
            return switch_stack(simulation, walker, from, to, false);
        if (flow_is_call(from->flow)) {
            walker->switching.depth = 0;
            call_stack_step(stack, from, to);
            stack->frames[stack->depth - 1].has_moved = true;
            walker->marks_at_move = walker->where.marks->len;
            return true;
        }
    } else if (walker->switching.depth > stack->depth) {
        walker->switching.depth = 0;
    }
    if (walker->has_switched && call_stack_ends(stack, from, to))
        return switch_stack(simulation, walker, from, to, true);
    walker->may_switch = walker->has_switched || walker->switching.depth;
    return false;
}

void walker_join_process(struct simulation *simulation, struct walker *walker, unsigned process,
                         const struct walker *parent)
{
    struct process_stacks *stacks =
        g_hash_table_lookup(simulation->processes, GUINT_TO_POINTER(process));
    if (!stacks) {
        stacks = g_new0(struct process_stacks, 1);
        stacks->process = process;
        stacks->waiting =
            coroutines_new(parent ? parent->stacks->waiting : NULL, &simulation->region_sets);
        g_hash_table_insert(simulation->processes, GUINT_TO_POINTER(process), stacks);
    }
    stacks->threads++;
    walker->stacks = stacks;
    walker->key.first = walker->key.last = coroutines_key_of_thread(walker->number);
    if (!parent)
        return;
    walker->may_switch = walker->has_switched = parent->has_switched;
    walker->runs_scheduler = parent->runs_scheduler;
    if (parent->has_switched)
        walker->key = parent->key;
}

void walker_leave_process(struct simulation *simulation, struct walker *walker)
{
    struct process_stacks *stacks = walker->stacks;
    if (!stacks || --stacks->threads)
        return;
    abandon(simulation, walker, true);
    coroutines_free(stacks->waiting);
    g_hash_table_remove(simulation->processes, GUINT_TO_POINTER(stacks->process));
    g_free(stacks);
}
