/* The loop over a trace's blocks. It first lists where each block of a piece starts, so that it
 * need not search the accesses for the next one, and can fetch the data of those to come. */
#include "sim/driver/walker.h"

#include "base/hot.h"
#include "base/sparse.h"
#include "sim/driver/block_starts.h"
#include "trace/format/trace.h"

#include <string.h>

enum {
    /* How many blocks ahead a visit is fetched; and then what that points to. */
    VISIT_LEAD = 24,
    BLOCK_LEAD = 6,
    WORD_LEAD = 256, /* the tracer's core holds the words that it has just written */
    HOST_LINE = 64,
    CACHED_VISITS = 1 << 15, /* about as many as the host's L2 holds */
    /* Novelty is the share of pieces that start in a block not seen there lately, as a moving
     * average. Below this much, the blocks stay in the host's caches without help. */
    ALL_NOVEL = 1 << 16,
    SOME_NOVEL = ALL_NOVEL / 5,
    NOVELTY_PIECES = 128,
};

void walker_count(struct walker *walker, const struct code_block *block, uint64_t executions)
{
    for (unsigned i = 0; walker->number && i < block->count; i++)
        simulation_count(block, i, executions, &walker->simulated->counts);
}

OUT_OF_LINE static void note_first_run(struct walker *walker, uint32_t number)
{
    g_array_append_val(walker->ran, number);
}

OUT_OF_LINE void walker_show(struct simulation *simulation, const struct walker *walker,
                             size_t number, struct block_event event)
{
    struct lockstep *lockstep = simulation->lockstep;
    lockstep_catch_up(lockstep);
    event.thread = walker->number;
    event.engine_thread = walker->engine_thread;
    event.number = number;
    event.block = block_numbered(simulation, number);
    event.timestamps = (const struct timestamps *)lockstep->timestamps->data;
    event.timestamp_count = lockstep->timestamps->len;
    event.events = lockstep->events;
    event.events_end = lockstep->writer.next;
    for (unsigned i = 0; i < simulation->observers->len; i++) {
        const struct block_observer *observer =
            &g_array_index(simulation->observers, struct block_observer, i);
        if (!event.is_repeat || observer->sees_repeats)
            observer->see(observer->context, &event);
    }
    lockstep_clear(lockstep);
}

ALWAYS_INLINE void count_own(struct walker *walker, uint64_t *own_executions, size_t number)
{
    if (own_executions && unlikely(!own_executions[number]++))
        note_first_run(walker, (uint32_t)number);
}

static void make_room_to_count(const struct simulation *simulation, struct walker *walker)
{
    size_t bytes = simulation->code.blocks->len * sizeof *walker->executions;
    if (walker->number && bytes > walker->execution_bytes)
        walker->executions = sparse_grow(walker->executions, &walker->execution_bytes, bytes);
}

/* Passes the further iterations of a string instruction. Returns the start of the last. */
OUT_OF_LINE static const uint32_t *repeat(struct simulation *simulation, struct walker *walker,
                                          size_t previous, struct stretch rest)
{
    const uint32_t *start = rest.start;
    for (;; start++) {
        if (simulation->engine)
            simulation->engine->methods->repeat(walker->engine_thread, rest.words + *start + 1);
        if (start + 1 == rest.end || rest.words[start[1]] != rest.words[*start])
            break;
    }
    if (simulation->observers->len)
        walker_show(simulation, walker, previous, (struct block_event){.is_repeat = true});
    return start;
}

/* The routine whose blocks may follow this one without changing the stack, if any. */
ALWAYS_INLINE uint32_t visit_staying(const struct visited_block *visit)
{
    return visit->routine & (uint32_t)visit->stays;
}

/* VISIT_LEAD more starts follow a piece's last. */
ALWAYS_INLINE void fetch_ahead(const struct visited_block *visits, size_t known,
                               const uint64_t *words, const uint32_t *start, bool is_timed)
{
    size_t far = trace_payload(words[start[VISIT_LEAD]]);
    size_t near = trace_payload(words[start[BLOCK_LEAD]]);
    if (unlikely(far >= known || near >= known))
        return;
    __builtin_prefetch(&visits[far]);
    /* Few steps need the code_block, but a branch on which would be mispredicted. */
    uintptr_t mask = -(uintptr_t)visits[near].is_followed;
    __builtin_prefetch(
        (void *)(((uintptr_t)visits[near].account.block & mask) | ((uintptr_t)words & ~mask)));
    if (is_timed) {
        /* The prepared block usually lies just before. */
        uintptr_t counters = (uintptr_t)visits[near].account.counters;
        __builtin_prefetch((void *)counters);
        __builtin_prefetch((void *)(counters - HOST_LINE));
    }
}

ALWAYS_INLINE void walk_as(struct simulation *simulation, struct walker *walker,
                           struct stretch stretch, bool is_plain, bool is_timed, bool has_regions)
{
    struct engine *engine = is_timed ? simulation->engine : NULL;
    void (*execute)(void *, void *, const uint64_t *) = is_timed ? engine->methods->execute : NULL;
    uint64_t *own_executions = walker->executions;
    if (is_timed)
        engine->methods->resume(walker->engine_thread);
    struct visited_block *inside = visits_of(simulation, true);
    struct visited_block *outside = visits_of(simulation, false);
    uint64_t *words = stretch.words;
    size_t known = simulation->visits[true]->len, previous = walker->previous;
    uint32_t staying = walker->staying;
    bool is_counted = walker->was_counted, sprawls = walker->novelty > SOME_NOVEL;
    for (const uint32_t *start = stretch.start; start < stretch.end; start++) {
        struct visited_block *side = is_plain || is_counted ? inside : outside;
        if (sprawls)
            fetch_ahead(side, known, words, start, is_timed);
        size_t number = trace_payload(words[*start]);
        if (unlikely(number >= known)) {
            simulation->damaged = true;
            continue;
        }
        struct visited_block *visit = &side[number];
        if (unlikely(visit->only_repeats) && previous != SIZE_MAX &&
            code_block_repeats(side[previous].account.block, visit->account.block)) {
            start =
                repeat(simulation, walker, previous, (struct stretch){words, start, stretch.end});
            continue;
        }
        /* Where calls are not followed, every routine is 0. */
        bool steps =
            visit->routine != staying || (!is_plain && visit->enters && !walker->stack.floor);
        if (steps) {
            (has_regions ? walker_step_calls : walker_follow_calls)(
                simulation, walker, previous == SIZE_MAX ? NULL : side[previous].account.block,
                visit->account.block, words + *start + 1);
            visit->is_followed = true;
        }
        staying = visit_staying(visit);
        previous = number;
        if (has_regions &&
            walker_step_in_regions(simulation, walker, number, words + *start + 1, steps))
            continue;
        is_counted = is_plain || walker_selects(simulation, walker, visit->account.block);
        visit = is_counted ? &inside[number] : &outside[number];
        struct block_account *account = &visit->account;
        if (is_timed && unlikely(!account->counters))
            account->counters = engine->methods->new_counters(engine, account->block, is_counted);
        if (is_counted)
            count_own(walker, own_executions, number);
        walker->instructions += is_counted ? visit->count : 0;
        if (!is_plain)
            walker->outside += is_counted ? 0 : visit->count;
        account->executions++;
        if (is_timed)
            execute(walker->engine_thread, account->counters, words + *start + 1);
        if (!is_plain && unlikely(simulation->observers->len))
            walker_show(simulation, walker, number, (struct block_event){.is_counted = is_counted});
    }
    if (is_timed)
        engine->methods->pause(walker->engine_thread, words + *stretch.end);
    walker->previous = previous;
    walker->staying = staying;
    walker->was_counted = is_counted;
}

OUT_OF_LINE static void walk_regions(struct simulation *simulation, struct walker *walker,
                                     struct stretch stretch)
{
    walk_as(simulation, walker, stretch, false, simulation->engine != NULL, true);
}

static void walk_all(struct simulation *simulation, struct walker *walker, struct stretch stretch)
{
    make_room_to_count(simulation, walker);
    /* Outside regions both walks do the same, so it does not matter when the first cut is known. */
    if (unlikely(simulation->code.has_cuts))
        walk_regions(simulation, walker, stretch);
    else if (walker->is_plain && simulation->engine)
        walk_as(simulation, walker, stretch, true, true, false);
    else if (walker->is_plain)
        walk_as(simulation, walker, stretch, true, false, false);
    else if (simulation->engine)
        walk_as(simulation, walker, stretch, false, true, false);
    else
        walk_as(simulation, walker, stretch, false, false, false);
}

/* Near the limit it goes block by block, so that where it stops does not depend on timing. */
static void walk(struct simulation *simulation, struct walker *walker, struct stretch stretch)
{
    uint64_t max = simulation->max_instructions ? simulation->max_instructions : UINT64_MAX;
    while (stretch.start < stretch.end && simulation->instructions < max) {
        bool is_far = (max - simulation->instructions) / TRACE_MAX_INSTRUCTIONS >
                      (uint64_t)(stretch.end - stretch.start);
        const uint32_t *stop = is_far ? stretch.end : stretch.start + 1;
        uint64_t before = walker->instructions;
        walk_all(simulation, walker, (struct stretch){stretch.words, stretch.start, stop});
        simulation->instructions += walker->instructions - before;
        stretch.start = stop;
    }
    simulation->has_enough |= simulation->instructions >= max;
}

/* A block that may fault is walked alone. */
static void walk_with_kernel(struct simulation *simulation, struct walker *walker,
                             struct stretch stretch)
{
    uint64_t *words = stretch.words;
    walker->sound_until = words;
    while (stretch.start < stretch.end) {
        const uint32_t *start = walker_find_fault(simulation, walker, stretch);
        walk(simulation, walker, (struct stretch){words, stretch.start, start});
        if (start == stretch.end || simulation->has_enough)
            return;
        size_t number = trace_payload(words[*start]);
        walker_take_faults(simulation, walker, words + start[0], words + start[1]);
        walk(simulation, walker, (struct stretch){words, start, start + 1});
        /* Further iterations of a string instruction belong to the block that started it. */
        for (unsigned i = 0; walker->previous != number && i < walker->owed->len; i++)
            g_array_index(walker->owed, struct kernel_charge, i).instruction = LAST_INSTRUCTION;
        walker_pay(simulation, walker, 0, UINT_MAX);
        stretch.start = start + 1;
    }
}

static void note_novelty(struct walker *walker, uint64_t word)
{
    uint32_t number = (uint32_t)trace_payload(word), *known = &walker->lately[number % LATE_BLOCKS];
    walker->novelty -= walker->novelty / NOVELTY_PIECES;
    walker->novelty += *known != number ? ALL_NOVEL / NOVELTY_PIECES : 0;
    *known = number;
}

/* Of the first `held` words, only the first can be a block word. Returns how many are left. */
static size_t walk_piece(struct simulation *simulation, struct walker *walker, size_t held,
                         size_t count)
{
    uint64_t *words = simulation->words;
    uint32_t starts[1 + PIECE_WORDS + VISIT_LEAD];
    size_t blocks = held && trace_is_block(words[0]);
    starts[0] = 0;
    blocks += block_starts_list(words, held, count, starts + blocks);
    uint32_t last = blocks ? starts[blocks - 1] : 0;
    if (!last)
        return count;
    for (size_t i = 0; i < VISIT_LEAD; i++)
        starts[blocks + i] = last;
    note_novelty(walker, words[last]);
    (walker->memory ? walk_with_kernel : walk)(
        simulation, walker, (struct stretch){words, starts, starts + blocks - 1});
    memmove(words, words + last, (count - last) * sizeof *words);
    return count - last;
}

/* Counts up to PIECE_WORDS blocks that have no accesses, straight from the trace, and returns how
 * many. It also reads VISIT_LEAD words after the last. The steps are listed with no branch, which
 * the host could not predict, and followed afterwards. */
ALWAYS_INLINE size_t count_piece(struct simulation *simulation, struct walker *walker,
                                 const uint64_t *words, size_t count, uint64_t *own_executions,
                                 bool sprawls)
{
    struct call_step steps[PIECE_WORDS], *step = steps;
    struct visited_block *visits = visits_of(simulation, true), *last = &visits[walker->previous];
    const struct code_block *from = last->account.block;
    const uint64_t known = simulation->visits[true]->len, before = walker->instructions;
    uint64_t instructions = before;
    uint32_t staying = walker->staying;
    /* Any other kind of word gives too high a number. */
    uint64_t number = words[0] - trace_block_word(0), next;
    if (number >= known)
        return 0;
    size_t done = 0;
    for (; done < count; done++, number = next) {
        __builtin_prefetch((void *)((uintptr_t)&words[done] + WORD_LEAD * sizeof *words));
        if (sprawls)
            __builtin_prefetch(
                (void *)((uintptr_t)visits + (uint32_t)words[done + VISIT_LEAD] * sizeof *visits));
        next = words[done + 1] - trace_block_word(0);
        if (unlikely(next >= known))
            break;
        struct visited_block *visit = &visits[number];
        if (unlikely(visit->only_repeats) && code_block_repeats(from, visit->account.block))
            continue;
        *step = (struct call_step){from, instructions, visit->account.block};
        from = visit->account.block;
        step += visit->routine != staying;
        staying = visit_staying(visit);
        instructions += visit->count;
        visit->account.executions++;
        count_own(walker, own_executions, number);
        last = visit;
    }
    walker_follow_steps(simulation, walker, steps, (size_t)(step - steps));
    simulation->instructions += instructions - before;
    walker->instructions = instructions;
    walker->previous = (size_t)(last - visits);
    walker->staying = staying;
    return done;
}

static bool only_counts(const struct simulation *simulation, const struct walker *walker)
{
    return walker->is_plain && !simulation->engine && !walker->memory &&
           !simulation->code.has_cuts && !simulation->max_instructions &&
           walker->previous != SIZE_MAX;
}

/* Stops short of the end, or before one that has accesses. Returns how many it has walked. */
OUT_OF_LINE static size_t count_bare_blocks(struct simulation *simulation, struct walker *walker,
                                            const uint64_t *words, size_t count)
{
    walker_finish_block(simulation, walker);
    make_room_to_count(simulation, walker);
    size_t done = 0;
    for (size_t walked = PIECE_WORDS; walked == PIECE_WORDS; done += walked) {
        size_t piece = MIN(count - VISIT_LEAD - done, PIECE_WORDS);
        if (walker->executions)
            walked = count_piece(simulation, walker, words + done, piece, walker->executions, true);
        else if (simulation->visits[true]->len > CACHED_VISITS)
            walked = count_piece(simulation, walker, words + done, piece, NULL, true);
        else
            walked = count_piece(simulation, walker, words + done, piece, NULL, false);
    }
    return done;
}

void walker_consume(struct simulation *simulation, struct walker *walker, const uint64_t *words,
                    size_t count)
{
    if (count > VISIT_LEAD && only_counts(simulation, walker) && trace_is_block(words[0])) {
        size_t done = count_bare_blocks(simulation, walker, words, count);
        words += done;
        count -= done;
    }
    uint64_t *copy = simulation->words;
    size_t held = walker->unfinished->len;
    if (held)
        memcpy(copy, walker->unfinished->data, held * sizeof *copy);
    while (count) {
        size_t piece = MIN(count, PIECE_WORDS);
        memcpy(copy + held, words, piece * sizeof *copy);
        held = walk_piece(simulation, walker, held, held + piece);
        held = MIN(held, LONGEST_EXECUTION);
        words += piece;
        count -= piece;
    }
    g_array_set_size(walker->unfinished, 0);
    g_array_append_vals(walker->unfinished, copy, (unsigned)held);
}

void walker_finish_block(struct simulation *simulation, struct walker *walker)
{
    const uint64_t closing = trace_block_word(0);
    walker_consume(simulation, walker, &closing, 1);
    g_array_set_size(walker->unfinished, 0);
}
