/* The tuned core must charge exactly what the plain one does, whatever it is given. */
#include "machine/cpu/cpu.h"
#include "sim/model/core.h"

#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum {
    BLOCKS = 24,
    MAX_UOPS = 48,
    BATCHES = 12,
    BLOCKS_PER_BATCH = 150,
    SCHEDULED = 0x1f0,
    LINES = 64,
};

struct subject {
    struct core *core;
    struct block_memory memory;
    struct block_counters *blocks[BLOCKS];
    uint64_t marks; /* a digest of those that it has passed */
    union event events[BLOCKS_PER_BATCH * (MAX_UOPS + 3) + 2];
    union event *end;
};

static unsigned below(GRand *random, unsigned limit)
{
    return (unsigned)g_rand_int_range(random, 0, (int)limit);
}

static uint8_t some_register(GRand *random, uint8_t otherwise)
{
    return below(random, 2) ? otherwise : (uint8_t)(REGISTER_INTEGER + below(random, 12));
}

static struct uop some_uop(GRand *random, unsigned instruction)
{
    static const uint32_t units[] = {0x1f0, 0x1f0, 0x30, 0x10, 0x110, 0x200, PORT_FREE};
    struct uop uop = {.ports = units[below(random, G_N_ELEMENTS(units))],
                      .instruction = (uint16_t)instruction};
    unsigned percent = below(random, 100);
    if (percent < 25) {
        uop.kind = UOP_LOAD;
        uop.ports = 0x7;
    } else if (percent < 40) {
        uop.kind = UOP_STORE;
        uop.ports = 0xc;
    } else if (percent < 48) {
        uop.kind = UOP_HELD;
        uop.hold = (uint8_t)(2 + below(random, percent == 40 ? 200 : 3));
    } else if (!below(random, 100)) {
        uop.kind = percent % 2 ? UOP_ATOMIC : UOP_SERIALISE;
    } else if (!below(random, 100)) {
        uop.kind = UOP_MICROCODE;
    }
    uop.preferred = uop.ports & below(random, 0x400);
    for (unsigned i = 0; i < sizeof uop.reads; i++)
        uop.reads[i] = some_register(random, REGISTER_NONE);
    for (unsigned i = 0; i < sizeof uop.writes; i++)
        uop.writes[i] = some_register(random, REGISTER_DISCARD);
    uop.slots = (uint8_t)below(random, 3);
    uop.latency = (int16_t)((int)below(random, 7) - 1);
    uop.slack = (uint8_t)below(random, 4);
    uop.leads = !below(random, 8);
    return uop;
}

static struct block_counters *some_block(GRand *random, struct block_memory *memory,
                                         const struct cpu_parameters *cpu)
{
    static const struct instruction instruction = {.size = 4};
    struct planned_instruction planned[MAX_UOPS];
    struct uop uops[MAX_UOPS];
    unsigned count = 1 + below(random, below(random, 4) ? 8 : MAX_UOPS);
    for (unsigned i = 0; i < count; i++) {
        uops[i] = some_uop(random, i);
        planned[i] = (struct planned_instruction){&instruction, uops[i].slots, uops[i].slots};
    }
    struct plan plan = {.address = below(random, 1 << 20),
                        .scheduled = SCHEDULED,
                        .instructions = planned,
                        .instruction_count = count,
                        .uops = uops,
                        .uop_count = count};
    return block_counters_new(memory, block_new(memory, cpu, &plan), below(random, 8));
}

static struct access some_access(GRand *random)
{
    struct access access = {.store = NO_STORE};
    access.line = (uint16_t)below(random, LINES);
    access.latency = (uint8_t)below(random, 6);
    access.forward = (uint8_t)below(random, 6);
    if (below(random, 2))
        access.store = (uint16_t)below(random, STORE_HISTORY);
    if (!below(random, 30))
        access.flags = (uint16_t)below(random, 2 * ACCESS_PARTIAL);
    return access;
}

static void maybe_mark(GRand *random, struct subject *subject)
{
    if (below(random, 10))
        return;
    subject->end++->mark = below(random, 100) << 1 | EVENT_IS_MARK;
    subject->end++->mark = below(random, 100);
}

static void write_batch(GRand *random, struct subject *subject)
{
    subject->end = subject->events;
    unsigned choices = 1 + below(random, BLOCKS);
    for (unsigned i = 0; i < BLOCKS_PER_BATCH; i++) {
        maybe_mark(random, subject);
        const struct block_counters *counters = subject->blocks[below(random, choices)];
        uint64_t fetch_event = below(random, below(random, 12) ? 2 : 1 << 13);
        subject->end++->fetch_event = (uintptr_t)counters->core | fetch_event << FETCH_EVENT_SHIFT;
        for (unsigned site = 0; site < counters->block->site_count; site++)
            subject->end++->access = some_access(random);
    }
    maybe_mark(random, subject);
}

static void hear(void *context, struct mark mark, uint64_t ticks)
{
    struct subject *subject = context;
    subject->marks = subject->marks * 1000003 + mark.instructions + ticks;
}

static struct subject *run_subject(const struct cpu_parameters *cpu, unsigned seed, bool is_plain)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct subject *subject = g_new0(struct subject, 1);
    subject->core = core_new(cpu, SCHEDULED, 0);
    core_listen(subject->core, (struct mark_listener){.hear = hear, .context = subject});
    for (unsigned i = 0; i < BLOCKS; i++)
        subject->blocks[i] = some_block(random, &subject->memory, cpu);
    for (unsigned batch = 0; batch < BATCHES; batch++) {
        write_batch(random, subject);
        if (is_plain)
            core_run_observed(subject->core, subject->events, subject->end, NULL);
        else
            core_run(subject->core, subject->events, subject->end);
    }
    return subject;
}

static void free_subject(struct subject *subject)
{
    core_free(subject->core);
    block_memory_free(&subject->memory);
    g_free(subject);
}

static void compare_paths(const struct cpu_parameters *cpu, unsigned seed)
{
    struct subject *plain = run_subject(cpu, seed, true), *tuned = run_subject(cpu, seed, false);
    struct thread_counters expected = {0}, found = {0};
    core_read_counters(plain->core, &expected);
    core_read_counters(tuned->core, &found);
    assert_true(expected.ticks > 0);
    assert_memory_equal(&expected, &found, sizeof found);
    assert_int_equal(plain->marks, tuned->marks);
    for (unsigned i = 0; i < BLOCKS; i++) {
        struct instruction_counters expected_rows[MAX_UOPS] = {0}, found_rows[MAX_UOPS] = {0};
        block_read_counters(plain->blocks[i], cpu, 1, expected_rows);
        block_read_counters(tuned->blocks[i], cpu, 1, found_rows);
        assert_memory_equal(expected_rows, found_rows, sizeof found_rows);
    }
    free_subject(plain);
    free_subject(tuned);
}

static void tuned_path_equals_plain_path(void **unused)
{
    (void)unused;
    static const char *const names[] = {"sapphirerapids", "skylake", "znver5", "neoverse-n1",
                                        "cortex-a53"};
    for (unsigned i = 0; i < G_N_ELEMENTS(names); i++) {
        struct error error;
        struct cpu *cpu = cpu_load(names[i], NULL, &error);
        assert_non_null(cpu);
        for (unsigned seed = 0; seed < 16; seed++) {
            cpu->parameters.loads_pass_stores = seed % 4;
            cpu->parameters.schedules_accesses = seed % 2;
            cpu->parameters.integer_registers = seed % 3 * 24;
            compare_paths(&cpu->parameters, i * 100 + seed);
        }
        cpu_free(cpu);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(tuned_path_equals_plain_path)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
