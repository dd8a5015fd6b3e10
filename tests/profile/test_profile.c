#include "profile/packing.h"
#include "profile/profile.h"
#include "scratch.h"

#include <math.h>
#include <sqlite3.h>

enum {
    CPUS = 2,
    INSTRUCTIONS = 50,
    WAITED = 1234,
    EVERY_METRIC = (1 << METRIC_COUNT) - 1,
};

static struct error error;

/* Random instructions in one object without symbols, and in generated code. */
static struct {
    struct costs costs[INSTRUCTIONS][CPUS];
    struct costs totals[CPUS];
    struct recorded_instruction instructions[INSTRUCTIONS];
} sample;

static void draw_sample(guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    memset(&sample, 0, sizeof sample);
    uint64_t address = seed % 2 ? 0xffffffffff600000 : 0x1000;
    for (int i = 0; i < INSTRUCTIONS; i++) {
        struct recorded_instruction *instruction = &sample.instructions[i];
        address += (uint64_t)g_rand_int_range(random, 0, 20); /* 0 is rewritten code */
        instruction->address = address;
        instruction->size = (uint8_t)g_rand_int_range(random, 1, 16);
        memset(instruction->bytes, i + 1, instruction->size);
        for (int cpu = 0; cpu < CPUS; cpu++) {
            struct costs *costs = &sample.costs[i][cpu];
            for (int metric = 0; metric < METRIC_COUNT; metric++)
                if (!metric_is_time(metric))
                    costs->metrics[metric] =
                        ((uint64_t)g_rand_int(random) << 24) >> g_rand_int_range(random, 0, 64);
            costs->metrics[METRIC_INSTRUCTIONS]++;
            costs->stalls[i % STALL_COUNT] = costs->metrics[METRIC_CYCLES];
            costs_add(&sample.totals[cpu], costs);
        }
    }
}

static void save(const char *path, metric_set modelled)
{
    const struct stall_detail detail = {STALL_MEMORY, "l2", 7};
    const struct recorded_cpu cpus[CPUS] = {{"one", "d1", 3.5, 0, NULL, 0},
                                            {"two", "d2", 2, 0, &detail, 1}};
    g_autoptr(GByteArray) first = g_byte_array_new();
    g_autoptr(GByteArray) rest = g_byte_array_new();
    for (int i = 0; i < INSTRUCTIONS; i++)
        for (int cpu = 0; cpu < CPUS; cpu++)
            pack_costs(i < 30 ? first : rest, &sample.costs[i][cpu]);
    const struct recorded_object objects[] = {
        {"/bin/caf\xe9", NULL, true, sample.instructions, 30, first},
        {"/lib/idle.so", NULL, false, NULL, 0, NULL},
        {NULL, NULL, false, sample.instructions + 30, INSTRUCTIONS - 30, rest},
    };
    const struct recording recording = {
        .command = (const char *[]){"caf\xe9", "", "it's", NULL},
        .arch = "x86_64",
        .engine = "fast",
        .model_version = 3,
        .modelled = modelled,
        .qemu_version = "7.2",
        .exit_status = 130,
        .deterministic = true,
        .waited = WAITED,
        .is_one_thread = true,
        .warnings = (const char *[]){"killed", NULL},
        .cpus = cpus,
        .cpu_count = CPUS,
        .objects = objects,
        .object_count = G_N_ELEMENTS(objects),
        .threads = &(struct recorded_thread){0, sample.totals},
        .thread_count = 1,
    };
    assert_true(recording_save(&recording, path, &error));
}

static void execute(const char *sql)
{
    sqlite3 *database;
    assert_int_equal(sqlite3_open("p", &database), SQLITE_OK);
    assert_int_equal(sqlite3_exec(database, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(database);
}

/* All that the reader tells of the file "p"; NULL if it refuses any of it. */
static char *describe(void)
{
    struct profile *profile = profile_open("p", &error);
    if (!profile)
        return NULL;
    const struct profile_run *run = profile_run(profile);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s %s %s %d %g", run->command[0], run->engine, run->warnings[0],
                    run->exit_status, run->cpus[0].clock_ghz);
    bool refused = false;
    for (int grouping = 0; grouping <= PROFILE_BY_INSTRUCTION && !refused; grouping++) {
        struct profile_rows *rows = profile_read_rows(profile, 1, grouping, &error);
        refused = !rows;
        for (size_t i = 0; rows && i < rows->count; i++) {
            const struct profile_row *row = &rows->rows[i];
            g_autofree char *costs = g_base64_encode((const void *)&row->costs, sizeof row->costs);
            g_string_append_printf(text, "\n%s %s %d %s", row->id, row->name, row->code[0], costs);
        }
        profile_rows_free(rows);
    }
    profile_close(profile);
    return g_string_free(text, refused);
}

static void assert_refused(const char *reason)
{
    assert_null(describe());
    assert_contains(error.message, "'p'");
    assert_contains(error.message, reason);
}

static void the_run_reads_back(void **state)
{
    (void)state;
    draw_sample(0);
    save("p", EVERY_METRIC);
    struct profile *profile = profile_open("p", &error);
    const struct profile_run *run = profile_run(profile);
    assert_string_equal(run->command[0], "caf\xe9");
    assert_string_equal(run->command[1], "");
    assert_null(run->command[3]);
    assert_null(run->selected_functions[0]);
    assert_null(run->llvm_version);
    assert_int_equal(run->model_version, 3);
    assert_int_equal(run->exit_status, 130);
    assert_int_equal(run->modelled, EVERY_METRIC);
    assert_true(run->deterministic && !run->complete && run->objects[0].is_main);
    assert_true(run->cpus[0].clock_ghz == 3.5 && run->cpus[0].detail_count == 0);
    assert_string_equal(run->cpus[1].details[0].name, "l2");
    assert_int_equal(run->cpus[1].details[0].stall, STALL_MEMORY);

    g_autoptr(GHashTable) ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const size_t counts[] = {2, 2, 2, 1, INSTRUCTIONS};
    const char *const names[] = {"caf\xe9+?", "caf\xe9+?", "caf\xe9", "thread 0", "caf\xe9+0x10"};
    for (int grouping = 0; grouping <= PROFILE_BY_INSTRUCTION; grouping++) {
        struct profile_rows *rows = profile_read_rows(profile, 0, grouping, &error);
        assert_int_equal(rows->count, counts[grouping]);
        assert_contains(rows->rows[0].name, names[grouping]);
        for (size_t i = 0; i < rows->count; i++)
            assert_true(g_hash_table_add(ids, g_strdup(rows->rows[i].id)));
        profile_rows_free(rows);
    }
    profile_close(profile);
}

static void assert_costs(struct costs read, const struct costs *saved, double clock_ghz)
{
    double time = (double)saved->metrics[METRIC_CYCLES] / clock_ghz;
    /* A double holds the sample's sums only to within 2^9. */
    assert_true(fabs((double)read.metrics[METRIC_TIME] - time) <= 1024);
    read.metrics[METRIC_TIME] = read.metrics[METRIC_ELAPSED] = 0;
    assert_memory_equal(&read, saved, sizeof read);
}

static void random_instructions_read_back_for_each_cpu(void **state)
{
    (void)state;
    for (guint32 seed = 0; seed < 20; seed++) {
        draw_sample(seed);
        save("p", EVERY_METRIC);
        struct profile *profile = profile_open("p", &error);
        for (size_t cpu = 0; cpu < CPUS; cpu++) {
            const struct profile_cpu *read = &profile_run(profile)->cpus[cpu];
            assert_costs(read->totals, &sample.totals[cpu], read->clock_ghz);
            assert_int_equal(read->totals.metrics[METRIC_ELAPSED],
                             read->totals.metrics[METRIC_TIME] + WAITED);
            struct profile_rows *rows =
                profile_read_rows(profile, cpu, PROFILE_BY_INSTRUCTION, &error);
            assert_int_equal(rows->count, INSTRUCTIONS);
            for (int i = 0; i < INSTRUCTIONS; i++) {
                const struct profile_row *row = &rows->rows[i];
                assert_int_equal(row->address, sample.instructions[i].address);
                assert_int_equal(row->code_size, sample.instructions[i].size);
                assert_memory_equal(row->code, sample.instructions[i].bytes, sizeof row->code);
                assert_costs(row->costs, &sample.costs[i][cpu], read->clock_ghz);
            }
            profile_rows_free(rows);
        }
        profile_close(profile);
    }
}

static void what_is_not_modelled_is_null(void **state)
{
    (void)state;
    draw_sample(0);
    save("p", 1 << METRIC_INSTRUCTIONS);
    execute("DELETE FROM totals WHERE cycles IS NOT NULL OR stall_memory IS NOT NULL");
    g_autofree char *description = describe();
    assert_non_null(description);
    struct profile *profile = profile_open("p", &error);
    assert_int_equal(profile_run(profile)->modelled, 1 << METRIC_INSTRUCTIONS);
    profile_close(profile);
}

static void file_names_are_only_file_names(void **state)
{
    (void)state;
    const char *const names[] = {":memory:", "file:p?mode=memory", "100%25 #1"};
    draw_sample(0);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        save(names[i], EVERY_METRIC);
        assert_true(g_file_test(names[i], G_FILE_TEST_IS_REGULAR));
        struct profile *profile = profile_open(names[i], &error);
        assert_non_null(profile);
        assert_int_equal(count_files(), i + 1);
        profile_close(profile);
    }
}

static void other_files_are_refused_by_name(void **state)
{
    (void)state;
    assert_refused("No such file");
    write_file("p", "", 0);
    assert_refused("empty");
    execute("CREATE TABLE other (x)");
    assert_refused("another program's");
    write_file("p", "some text", -1);
    assert_refused("not a takt profile");

    assert_int_equal(remove("p"), 0);
    draw_sample(0);
    save("p", EVERY_METRIC);
    execute("UPDATE run SET exit_status = 0");
    assert_refused("'run' does not match its checksum");
    execute("DROP TABLE run");
    assert_refused("damaged");
    execute("PRAGMA user_version = 4");
    assert_refused("newer takt");

    assert_int_equal(remove("p"), 0);
    sample.totals[1].metrics[METRIC_LOADS]++;
    save("p", EVERY_METRIC);
    assert_refused("do not add up");
}

static void damage_is_refused_or_changes_nothing(void **state)
{
    (void)state;
    draw_sample(0);
    save("p", EVERY_METRIC);
    g_autofree char *expected = describe();
    g_autofree char *bytes = NULL;
    size_t size = 0;
    assert_true(g_file_get_contents("p", &bytes, &size, NULL));
    for (size_t length = size; length > 1; length -= MIN(length, 997)) {
        assert_int_equal(truncate("p", (off_t)length - 1), 0);
        assert_refused("truncated");
    }
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int refusals = 0;
    for (int round = 0; round < 1000;) {
        char *byte = &bytes[g_rand_int_range(random, 0, (int)size)];
        char original = *byte;
        if (!original) /* most of so small a file is padding */
            continue;
        round++;
        *byte = (char)(original ^ (1 << g_rand_int_range(random, 0, 8)));
        unlink("p");
        write_file("p", bytes, (gssize)size);
        *byte = original;
        g_autofree char *found = describe();
        if (found)
            assert_string_equal(found, expected);
        refusals += !found;
    }
    assert_true(refusals > 500);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(the_run_reads_back),
        scratch_test(random_instructions_read_back_for_each_cpu),
        scratch_test(what_is_not_modelled_is_null),
        scratch_test(file_names_are_only_file_names),
        scratch_test(other_files_are_refused_by_name),
        scratch_test(damage_is_refused_or_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
