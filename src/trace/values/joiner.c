#include "trace/values/joiner.h"

#include "base/arena.h"
#include "base/hot.h"
#include "trace/format/trace.h"
#include "trace/values/second_look.h"

#include <glib.h>
#include <string.h>

enum {
    PAGE_BITS = 12,
    MAX_PIECES = RESULT_MAX_BYTES / sizeof(uint32_t),
    MAX_HELD_WORDS = 1 << 20, /* far more than a block's accesses, unless the trace is damaged */
    BATCH_WORDS = 2048,       /* so that the results stay in the host's caches */
};

/* One instruction, as the tracer translated it. */
struct step {
    uint64_t address, end;
    struct run *alone;
    struct result result;
    uint8_t pieces; /* of its result */
    bool ends_block, has_delay_slot, is_read_at_once;
    uint8_t bytes[TRACE_MAX_INSTRUCTION_BYTES];
    const char *path;
    uint64_t file_offset;
};

/* Steps that have run one after the other. Runs that start alike form a tree. */
struct run {
    struct step *last;
    struct run *longer, *sibling; /* its newest continuation; its parent's next older one */
    uint64_t block_word;          /* 0 until it has been a whole block */
    uint64_t page;                /* of its start */
    unsigned count;
    bool is_whole, ends_in_delay_slot;
    struct run *shorter;
};

struct thread {
    void *next;      /* its handle in the next sink */
    struct run *run; /* the one under way, if any */
    uint64_t *words;
    size_t word_count, word_room, run_start;
    struct produced *results;
    size_t result_count, result_room, taken;
    uint32_t pieces[MAX_PIECES];
    unsigned piece_count;
};

struct joiner {
    const struct locator *locator;
    struct decoder *decoder; /* NULL unless there are two instruction sets */
    struct trace_sink next;
    GPtrArray *steps, *blocks, *threads;
    GStringChunk *paths;
    struct arena arena;
    bool *is_damaged;
};

struct joiner *joiner_new(const struct locator *locator, struct trace_sink next, bool *is_damaged)
{
    struct joiner *joiner = g_new(struct joiner, 1);
    *joiner = (struct joiner){.locator = locator,
                              .next = next,
                              .steps = g_ptr_array_new(),
                              .blocks = g_ptr_array_new(),
                              .threads = g_ptr_array_new_with_free_func(g_free),
                              .paths = g_string_chunk_new(4096)};
    joiner->is_damaged = is_damaged;
    struct error ignored; /* the locator's decoder has the same back end */
    if (locator->arch->mode_of)
        joiner->decoder = decoder_new(locator->arch, locator->arch->llvm.plain_model, &ignored);
    return joiner;
}

void joiner_free(struct joiner *joiner)
{
    g_ptr_array_unref(joiner->steps);
    g_ptr_array_unref(joiner->blocks);
    g_ptr_array_unref(joiner->threads);
    g_string_chunk_free(joiner->paths);
    decoder_free(joiner->decoder);
    arena_free(&joiner->arena);
    g_free(joiner);
}

struct joined_block *joiner_block(const struct joiner *joiner, size_t number)
{
    return joiner->blocks->pdata[number];
}

const struct produced *joiner_take(struct joiner *joiner, unsigned thread, unsigned count)
{
    struct thread *taker = joiner->threads->pdata[thread];
    taker->taken += count;
    return taker->results + taker->taken - count;
}

static struct run *new_run(struct joiner *joiner, struct run *shorter, struct step *last)
{
    struct run *run = arena_take(&joiner->arena, sizeof *run);
    *run = (struct run){.last = last, .page = last->address >> PAGE_BITS, .count = 1};
    if (shorter) {
        run->shorter = shorter;
        run->page = shorter->page;
        run->count += shorter->count;
        run->sibling = shorter->longer;
        shorter->longer = run;
        run->ends_in_delay_slot = shorter->last->has_delay_slot;
    }
    run->is_whole = run->ends_in_delay_slot || (last->ends_block && !last->has_delay_slot);
    return run;
}

static void define_step(void *context, const struct trace_block *traced)
{
    struct joiner *joiner = context;
    unsigned size = traced->sizes[0];
    const struct instruction *instruction =
        &decode_cache_get(joiner->locator->decoder, traced->bytes, size)->instruction;
    /* With two instruction sets, it may just be of the other. */
    bool is_undefined = !instruction->opcode && !joiner->decoder;
    struct step *step = arena_take(&joiner->arena, sizeof *step);
    *step = (struct step){
        .address = traced->address,
        .end = traced->address + size,
        .result = locator_describe(joiner->locator, traced->bytes, size),
        .ends_block =
            instruction->flow != FLOW_NEXT || instruction->is_syscall || instruction->repeat ||
            is_undefined ||
            (joiner->locator->ends_block && joiner->locator->ends_block(traced->bytes, size)),
        .has_delay_slot = instruction->has_delay_slot,
        .path = traced->path ? g_string_chunk_insert_const(joiner->paths, traced->path) : NULL,
        .file_offset = traced->file_offset,
    };
    step->is_read_at_once = joiner->locator->reads_at_once || step->result.home == RESULT_IN_MEMORY;
    unsigned parts = step->result.registers[1] ? 2 : 1;
    step->pieces = (uint8_t)(parts * ((step->result.bytes / parts + 3) / 4));
    memcpy(step->bytes, traced->bytes, size);
    step->alone = new_run(joiner, NULL, step);
    g_ptr_array_add(joiner->steps, step);
    *joiner->is_damaged |= traced->count != 1;
}

OUT_OF_LINE static void define_run(struct joiner *joiner, struct run *run)
{
    const struct step *steps[TRACE_MAX_INSTRUCTIONS] = {run->last};
    unsigned producers = 0;
    for (const struct run *part = run; part; part = part->shorter) {
        steps[part->count - 1] = part->last;
        producers += part->last->result.home != RESULT_NONE;
    }
    struct joined_block *joined =
        arena_take(&joiner->arena, sizeof *joined + producers * sizeof(struct producer));
    uint8_t sizes[TRACE_MAX_INSTRUCTIONS];
    uint8_t bytes[TRACE_MAX_INSTRUCTIONS * TRACE_MAX_INSTRUCTION_BYTES], *end = bytes;
    for (unsigned i = 0; i < run->count; i++) {
        sizes[i] = (uint8_t)(steps[i]->end - steps[i]->address);
        end = mempcpy(end, steps[i]->bytes, sizes[i]);
        if (steps[i]->result.home != RESULT_NONE)
            joined->producers[joined->producer_count++] =
                (struct producer){.index = i, .result = steps[i]->result};
    }
    if (joiner->decoder)
        second_look(joiner->locator->arch, joiner->decoder,
                    &(struct code_run){steps[0]->address, bytes, sizes, run->count}, joined);
    run->block_word = trace_block_word(joiner->blocks->len);
    g_ptr_array_add(joiner->blocks, joined);
    joiner->next.define_block(joiner->next.context,
                              &(struct trace_block){.address = steps[0]->address,
                                                    .path = steps[0]->path,
                                                    .file_offset = steps[0]->file_offset,
                                                    .count = run->count,
                                                    .sizes = sizes,
                                                    .bytes = bytes});
}

static void *start_thread(void *context)
{
    struct joiner *joiner = context;
    struct thread *thread = g_new0(struct thread, 1);
    thread->next = joiner->next.start_thread(joiner->next.context);
    g_ptr_array_add(joiner->threads, thread);
    return thread;
}

/* Registers that are read at the next instruction hold the result only if that follows on. */
ALWAYS_INLINE void end_step(struct thread *thread, bool is_followed)
{
    const struct step *step = thread->run->last;
    if (step->result.home == RESULT_NONE)
        return;
    struct produced *produced = &thread->results[thread->result_count++];
    produced->is_known = step->pieces && thread->piece_count == step->pieces &&
                         (is_followed || step->is_read_at_once);
    if (likely(step->pieces == 1)) {
        produced->value[0] = thread->pieces[0];
    } else if (step->pieces == 2) {
        unsigned low_bits = step->result.bytes * 4U;
        produced->value[0] = thread->pieces[0] | (uint64_t)thread->pieces[1] << low_bits;
    } else {
        memcpy(produced->value, thread->pieces, sizeof produced->value);
    }
}

ALWAYS_INLINE void end_run(struct joiner *joiner, struct thread *thread)
{
    if (unlikely(!thread->run->block_word))
        define_run(joiner, thread->run);
    thread->words[thread->run_start] = thread->run->block_word;
}

ALWAYS_INLINE void take_step(struct joiner *joiner, struct thread *thread, struct step *step)
{
    struct run *run = thread->run;
    if (likely(run)) {
        bool follows = run->last->end == step->address;
        end_step(thread, follows || run->ends_in_delay_slot);
        thread->piece_count = 0;
        if (follows && !run->is_whole && run->count < TRACE_MAX_INSTRUCTIONS &&
            ((step->end - 1) >> PAGE_BITS == run->page || run->last->has_delay_slot)) {
            struct run *longer = run->longer;
            while (longer && longer->last != step)
                longer = longer->sibling;
            thread->run = longer ? longer : new_run(joiner, run, step);
            return;
        }
        end_run(joiner, thread);
    }
    thread->piece_count = 0;
    thread->run = step->alone;
    thread->run_start = thread->word_count++;
}

/* Passes on the first `count` words. */
static void pass_on(struct joiner *joiner, struct thread *thread, size_t count)
{
    if (!count)
        return;
    joiner->next.consume(joiner->next.context, thread->next, thread->words, count);
    thread->word_count -= count;
    thread->run_start = 0;
    memmove(thread->words, thread->words + count, thread->word_count * sizeof *thread->words);
    thread->result_count -= thread->taken;
    memmove(thread->results, thread->results + thread->taken,
            thread->result_count * sizeof *thread->results);
    thread->taken = 0;
}

/* Each word adds at most a word and a result, and the thread's end one more result. */
static void make_room(struct thread *thread, size_t words)
{
    if (thread->word_count + words > thread->word_room) {
        thread->word_room = 2 * (thread->word_count + words);
        thread->words = g_renew(uint64_t, thread->words, thread->word_room);
    }
    if (thread->result_count + words >= thread->result_room) {
        thread->result_room = 2 * (thread->result_count + words);
        thread->results = g_renew(struct produced, thread->results, thread->result_room);
    }
}

ALWAYS_INLINE void take_word(struct joiner *joiner, struct thread *thread, uint64_t word)
{
    if (trace_is_block(word)) {
        if (likely(trace_payload(word) < joiner->steps->len))
            take_step(joiner, thread, joiner->steps->pdata[trace_payload(word)]);
        else
            *joiner->is_damaged = true;
    } else if (trace_is_result(word)) {
        thread->pieces[thread->piece_count++ % MAX_PIECES] = (uint32_t)word;
    } else if (likely(thread->run && thread->word_count < MAX_HELD_WORDS)) {
        unsigned site = trace_site(thread->run->count - 1, trace_access_site(word) & 1);
        thread->words[thread->word_count++] =
            (word & ~(UINT64_MAX << TRACE_SITE_SHIFT)) | trace_access_word(site, 0, 0);
    }
}

static void consume(void *context, void *handle, const uint64_t *words, size_t count)
{
    struct thread *thread = handle;
    const volatile uint64_t *shared = words;
    for (size_t at = 0; at < count;) {
        size_t end = MIN(count, at + BATCH_WORDS);
        make_room(thread, end - at);
        while (at < end)
            take_word(context, thread, shared[at++]);
        pass_on(context, thread, thread->run_start);
    }
}

static void pass_on_all(struct joiner *joiner, struct thread *thread)
{
    if (!thread->run)
        return;
    end_step(thread, false);
    end_run(joiner, thread);
    pass_on(joiner, thread, thread->word_count);
    thread->run = NULL;
}

static void place_thread(void *context, void *handle, const struct trace_origin *origin)
{
    struct joiner *joiner = context;
    struct thread *thread = handle, *parent = origin->forked_from;
    struct trace_origin passed = *origin;
    if (parent) {
        pass_on_all(joiner, parent);
        passed.forked_from = parent->next;
    }
    if (joiner->next.place_thread)
        joiner->next.place_thread(joiner->next.context, thread->next, &passed);
}

static void system_call(void *context, void *handle, const struct system_call *call)
{
    struct joiner *joiner = context;
    struct thread *thread = handle;
    pass_on_all(joiner, thread);
    if (joiner->next.system_call)
        joiner->next.system_call(joiner->next.context, thread->next, call);
}

static void end_thread(void *context, void *handle)
{
    struct joiner *joiner = context;
    struct thread *thread = handle;
    pass_on_all(joiner, thread);
    joiner->next.end_thread(joiner->next.context, thread->next);
    g_clear_pointer(&thread->words, g_free);
    g_clear_pointer(&thread->results, g_free);
}

struct trace_sink joiner_sink(struct joiner *joiner)
{
    return (struct trace_sink){.context = joiner,
                               .define_block = define_step,
                               .start_thread = start_thread,
                               .consume = consume,
                               .end_thread = end_thread,
                               .place_thread = place_thread,
                               .system_call = system_call};
}
