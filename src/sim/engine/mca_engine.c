#include "base/arena.h"
#include "machine/llvm/mca.h"
#include "sim/engine/engine.h"
#include "trace/format/trace.h"

#include <glib.h>

struct mca_engine {
    struct engine engine;
    struct mca *mca;
    GHashTable *forms; /* by struct decoded; NULL for one that MCA rejects */
    struct arena blocks;
};

struct mca_block {
    unsigned count;
    bool is_counted;
    struct {
        struct mca_form *form;
        struct mca_slots slots;
    } instructions[];
};

struct mca_thread {
    struct mca_core *core;
    struct thread_counters *counters;
};

static struct mca_engine *own(struct engine *engine)
{
    return (struct mca_engine *)engine;
}

static struct mca_form *form_of(struct engine *engine, const struct decoded *decoded)
{
    void *form = NULL;
    if (!g_hash_table_lookup_extended(own(engine)->forms, decoded, NULL, &form)) {
        form = mca_describe(own(engine)->mca, decoded->encoding.mode, decoded->encoding.bytes,
                            decoded->encoding.size);
        g_hash_table_insert(own(engine)->forms, (void *)decoded, form);
    }
    return form;
}

static bool has_model(struct engine *engine, const struct decoded *decoded)
{
    return form_of(engine, decoded) != NULL;
}

static void *prepare(struct engine *engine, uint64_t address G_GNUC_UNUSED,
                     const struct decoded *const *instructions, unsigned count, bool is_counted,
                     uint8_t *uops)
{
    struct mca_block *block =
        arena_take(&own(engine)->blocks, sizeof *block + count * sizeof *block->instructions);
    block->count = count;
    block->is_counted = is_counted;
    for (unsigned i = 0; i < count; i++) {
        struct mca_form *form = form_of(engine, instructions[i]);
        block->instructions[i].form = form ? form : mca_no_op(own(engine)->mca);
        uops[i] = (uint8_t)MIN(mca_form_uops(block->instructions[i].form), UINT8_MAX);
    }
    return block;
}

static uint64_t ticks_in(struct engine *engine, uint64_t slots)
{
    return slots * TICKS_PER_CYCLE / mca_width(own(engine)->mca);
}

static void *start_thread(struct engine *engine, struct thread_counters *counters)
{
    struct mca_thread *thread = g_new(struct mca_thread, 1);
    *thread = (struct mca_thread){mca_core_new(own(engine)->mca), counters};
    return thread;
}

static void end_thread(struct engine *engine, void *handle)
{
    struct mca_thread *thread = handle;
    thread->counters->ticks = ticks_in(engine, mca_core_finish(thread->core));
    g_free(thread);
}

static void *resume(struct engine *engine G_GNUC_UNUSED, void *thread)
{
    return ((struct mca_thread *)thread)->core;
}

/* MCA knows neither addresses nor the length of a string instruction. */
static const uint64_t *skip_accesses(void *core G_GNUC_UNUSED, const uint64_t *words)
{
    while (!trace_is_block(*words))
        words++;
    return words;
}

static const uint64_t *execute(void *core, void *prepared, const uint64_t *words)
{
    struct mca_block *block = prepared;
    for (unsigned i = 0; i < block->count; i++)
        mca_core_feed(core, block->instructions[i].form,
                      block->is_counted ? &block->instructions[i].slots : NULL);
    return skip_accesses(core, words);
}

/* Each thread's pipeline has drained as it ended. */
static void finish(struct engine *engine G_GNUC_UNUSED)
{
}

static void read_counters(struct engine *engine, const void *prepared,
                          uint64_t executions G_GNUC_UNUSED,
                          struct instruction_counters *by_instruction)
{
    const struct mca_block *block = prepared;
    for (unsigned i = 0; i < block->count; i++) {
        const struct mca_slots *slots = &block->instructions[i].slots;
        by_instruction[i] =
            (struct instruction_counters){.retiring = ticks_in(engine, slots->filled),
                                          .dependency = ticks_in(engine, slots->dependency),
                                          .ports = ticks_in(engine, slots->ports),
                                          .other = ticks_in(engine, slots->other)};
    }
}

static void free_engine(struct engine *engine)
{
    arena_free(&own(engine)->blocks);
    g_hash_table_destroy(own(engine)->forms);
    mca_free(own(engine)->mca);
    g_free(engine);
}

struct engine *mca_engine_new(const struct cpu *cpu, struct error *error)
{
    const metric_set unknown = 1U << METRIC_MISPREDICTS | 1U << METRIC_L1D_MISSES |
                               1U << METRIC_L1I_MISSES | 1U << METRIC_LLC_MISSES;
    struct mca *mca = mca_new(cpu->arch, cpu->llvm_model, error);
    if (!mca)
        return NULL;
    struct mca_engine *engine = g_new0(struct mca_engine, 1);
    engine->engine = (struct engine){
        .modelled = ((1U << METRIC_COUNT) - 1) & ~unknown,
        .has_model = has_model,
        .prepare = prepare,
        .start_thread = start_thread,
        .end_thread = end_thread,
        .resume = resume,
        .execute = execute,
        .repeat = skip_accesses,
        .finish = finish,
        .read_counters = read_counters,
        .free = free_engine,
    };
    engine->mca = mca;
    engine->forms = g_hash_table_new(NULL, NULL);
    return &engine->engine;
}
