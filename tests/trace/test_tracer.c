/* Real programs under QEMU, for both architectures, and under the native tracer, into a sink that
 * counts. */
#include "trace/format/trace.h"
#include "trace/native/native_launcher.h"
#include "trace/qemu/qemu_launcher.h"

#include <fcntl.h>
#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <cmocka.h>

enum {
    ROUNDS = 400000,
    MARKED_ADDRESS = 0x70000000,
    MARKS = 1000,
    THREADS = 100
};

struct counters {
    GArray *block_lengths;
    GHashTable *contents; /* of the files that hold code, by path */
    uint64_t instructions, marks, hash;
    uint64_t accesses[2][65]; /* by whether they store, and size */
    unsigned started, ended;
    struct tracer_result result;
    char output[256];
};

static char *directory;
static const struct arch *arch;
static struct counters counters;
static const struct launcher *launcher = &qemu_launcher;
static struct tracer_options options;
static struct error error;

static void assert_bytes_are_in_file(const struct trace_block *block)
{
    if (!g_hash_table_contains(counters.contents, block->path))
        g_hash_table_insert(counters.contents, g_strdup(block->path),
                            g_mapped_file_new(block->path, false, NULL));
    GMappedFile *file = g_hash_table_lookup(counters.contents, block->path);
    if (file)
        assert_memory_equal(g_mapped_file_get_contents(file) + block->file_offset, block->bytes,
                            block->sizes[0]);
}

static void define_block(void *context, const struct trace_block *block)
{
    (void)context;
    g_array_append_val(counters.block_lengths, block->count);
    if (block->path)
        assert_bytes_are_in_file(block);
}

static void *start_thread(void *context)
{
    counters.started++;
    return context;
}

static void consume(void *context, void *thread, const uint64_t *words, size_t count)
{
    (void)context, (void)thread;
    for (const uint64_t *word = words; word < words + count; word++) {
        uint64_t payload = trace_payload(*word);
        counters.hash = counters.hash * 31 + *word;
        if (trace_is_block(*word)) {
            assert_true(payload < counters.block_lengths->len);
            counters.instructions += g_array_index(counters.block_lengths, unsigned, payload);
        } else {
            assert_true(trace_access_size(*word) <= 64);
            counters.accesses[trace_access_site(*word) & 1][trace_access_size(*word)]++;
            counters.marks += payload == MARKED_ADDRESS;
        }
    }
}

static void end_thread(void *context, void *thread)
{
    (void)context, (void)thread;
    counters.ended++;
}

static void release_file(void *file)
{
    if (file)
        g_mapped_file_unref(file);
}

static void clear_counters(void)
{
    g_clear_pointer(&counters.block_lengths, g_array_unref);
    g_clear_pointer(&counters.contents, g_hash_table_unref);
    counters = (struct counters){0};
}

static bool try_trace(const char *command)
{
    clear_counters();
    counters.block_lengths = g_array_new(false, false, sizeof(unsigned));
    counters.contents = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, release_file);

    g_auto(GStrv) arguments = NULL;
    assert_true(g_shell_parse_argv(command, NULL, &arguments, NULL));
    struct program *program = program_find(arguments[0], &error);
    if (!program)
        return false;
    struct tracer_options run = options;
    run.program = program;
    run.arguments = arguments;
    run.output = memfd_create("output", MFD_CLOEXEC);
    struct trace_sink sink = {.define_block = define_block,
                              .start_thread = start_thread,
                              .consume = consume,
                              .end_thread = end_thread};
    bool traced = tracer_run(&run, &sink, &counters.result, &error);
    assert_true(pread(run.output, counters.output, sizeof counters.output - 1, 0) >= 0);
    close(run.output);
    program_free(program);
    assert_int_equal(counters.started, counters.ended);
    return traced;
}

static void trace(const char *command, int exit_status)
{
    if (!try_trace(command))
        fail_msg("%s", error.message);
    assert_int_equal(counters.result.exit_status, exit_status);
    assert_false(counters.result.damaged);
}

static void assert_refused(const char *command, enum error_kind kind, const char *phrase)
{
    assert_false(try_trace(command));
    if (!strstr(error.message, phrase) && !strstr(error.advice, phrase))
        fail_msg("no '%s' in: %s; %s", phrase, error.message, error.advice);
    assert_int_equal(error.kind, kind);
}

/* In `script`, $cc is the architecture's compiler and $programs holds the sources. */
static void shell(const char *script)
{
    g_autofree char *prelude = g_strdup_printf("set -e; cc=%s-gcc; programs=$1/tests/programs; %s",
                                               arch->gnu_triple, script);
    char *arguments[] = {"/bin/sh", "-c", prelude, "sh", TAKT_SOURCE_DIR, NULL};
    int status = -1;
    g_spawn_sync(NULL, arguments, NULL, G_SPAWN_DEFAULT, NULL, NULL, NULL, NULL, &status, NULL);
    assert_int_equal(status, 0);
}

static void counts_a_loop_longer_than_the_ring(void **state)
{
    (void)state;
    trace("./loop", 7);
    assert_int_equal(counters.instructions, 2 + 4 * ROUNDS + 5);
    assert_int_equal(counters.accesses[false][8], ROUNDS + (arch == arch_named("aarch64") ? 2 : 1));
    assert_int_equal(counters.accesses[true][2], ROUNDS);
    assert_int_equal(counters.started, 1);
}

static void leaves_out_accesses_on_request(void **state)
{
    (void)state;
    options.wants_accesses = false;
    trace("./loop", 7);
    assert_int_equal(counters.instructions, 2 + 4 * ROUNDS + 5);
    assert_int_equal(counters.accesses[false][8] + counters.accesses[true][2], 0);
}

static void loses_nothing_to_sigkill(void **state)
{
    (void)state;
    trace("./loop kill", 128 + SIGKILL);
    assert_int_equal(counters.result.signal, SIGKILL);
    assert_int_equal(counters.instructions,
                     2 + 4 * ROUNDS + (arch == arch_named("aarch64") ? 7 : 8));
}

static void repeats_its_trace(void **state)
{
    (void)state;
    trace("./events nothing", 0);
    uint64_t first = counters.hash;
    trace("./events nothing", 0);
    assert_int_equal(counters.hash, first);
    assert_int_equal(counters.marks, 2 * MARKS);
}

static void follows_threads_even_with_no_descriptors(void **state)
{
    (void)state;
    const char *commands[] = {"./events threads", "./events close"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        trace(commands[i], 0);
        assert_int_equal(counters.started, 1 + THREADS);
        assert_int_equal(counters.marks, (2 + THREADS) * MARKS);
    }
}

static void keeps_what_ran_before_a_crash(void **state)
{
    (void)state;
    trace("./events crash", 128 + SIGSEGV);
    assert_int_equal(counters.marks, MARKS);
}

static void follows_a_fork_and_its_threads(void **state)
{
    (void)state;
    trace("./events fork", 0);
    assert_int_equal(counters.started, 2 + THREADS);
    assert_int_equal(counters.marks, (2 + THREADS) * MARKS);
}

static void follows_an_exec_or_goes_on_if_it_fails(void **state)
{
    (void)state;
    trace("./events exec ./events nothing", 0);
    assert_int_equal(counters.marks, 3 * MARKS);
    trace("./events exec ./absent", 0);
    assert_int_equal(counters.marks, 2 * MARKS);
}

static void tells_apart_libraries_at_one_address(void **state)
{
    (void)state;
    const char *names[] = {"a b.so", "c (deleted)", "d\ne.so"};
    shell("for name in 'a b.so' 'c (deleted)' 'd\ne.so'; do cp library.so \"$name\"; done");
    trace("./events load './a b.so' './c (deleted)' './d\ne.so'", 0);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_build_filename(directory, names[i], NULL);
        g_autofree char *deleted = g_strconcat(path, " (deleted)", NULL);
        assert_true(g_hash_table_contains(counters.contents, path));
        assert_false(g_hash_table_contains(counters.contents, deleted));
    }
}

static bool kill_descendant(void)
{
    pid_t descendant = (pid_t)strtol(counters.output, NULL, 10);
    assert_true(descendant > 1);
    return kill(descendant, SIGKILL) == 0;
}

static void kills_descendants_after_a_signal(void **state)
{
    (void)state;
    trace("./events leave-crash", 128 + SIGSEGV);
    assert_false(counters.result.interrupted);
    assert_false(kill_descendant());
    trace("./events leave-stop", 128 + SIGTERM);
    assert_true(counters.result.interrupted);
    assert_int_equal(counters.marks, MARKS);
    assert_false(kill_descendant());
}

static void keeps_the_programs_surroundings(void **state)
{
    (void)state;
    int inherited = 0;
    for (int descriptor = 0; descriptor < 1024; descriptor++)
        inherited += fcntl(descriptor, F_GETFD) == 0;
    sigset_t blocked;
    sigset_t former;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGCHLD);
    sigprocmask(SIG_SETMASK, &blocked, &former);
    sighandler_t on_hang_up = signal(SIGHUP, SIG_IGN);
    g_autofree char *path = g_strdup(getenv("PATH"));
    g_autofree char *with_here = g_strconcat(path, ":", NULL);
    shell("ln -s events ./-dash");
    setenv("PATH", with_here, true);
    setenv("QEMU_VERSION", "mine", true);

    trace("-dash surroundings", 0);

    unsetenv("QEMU_VERSION");
    setenv("PATH", path, true);
    (void)signal(SIGHUP, on_hang_up);
    sigprocmask(SIG_SETMASK, &former, NULL);
    g_autofree char *expected = g_strdup_printf("-dash %d 1 1 0 mine\n", inherited);
    assert_string_equal(counters.output, expected);
}

static void refuses_what_is_no_program(void **state)
{
    (void)state;
    shell("printf '#!/usr/bin/env python3\\r\\n' > script; : > empty; head -c 200 events > cut;"
          "head -c 20 events > stub; cp loop plain; chmod -x plain; cp loop sparc;"
          "printf '\\053' | dd of=sparc bs=1 seek=18 conv=notrunc status=none;"
          "$cc -c \"$programs\"/trace_loop.S -o loop.o");
    assert_refused("./absent", ERROR_PROGRAM_NOT_FOUND, "No such file");
    assert_refused("loop", ERROR_PROGRAM_NOT_FOUND, "./loop");
    assert_refused("./", ERROR_PROGRAM_CANNOT_RUN, "directory");
    assert_refused("./plain", ERROR_PROGRAM_CANNOT_RUN, "chmod +x");
    assert_refused("./script", ERROR_PROGRAM_CANNOT_RUN, "takt run -- python3 ./script");
    assert_refused("./empty", ERROR_PROGRAM_CANNOT_RUN, "not an ELF");
    assert_refused("./cut", ERROR_PROGRAM_CANNOT_RUN, "truncated");
    assert_refused("./stub", ERROR_PROGRAM_CANNOT_RUN, "truncated");
    assert_refused("./loop.o", ERROR_PROGRAM_CANNOT_RUN, "object file");
    assert_refused("./library.so", ERROR_PROGRAM_CANNOT_RUN, "a library");
    assert_refused("./sparc", ERROR_PROGRAM_CANNOT_RUN, "SPARC");
}

static void explains_a_missing_sysroot(void **state)
{
    (void)state;
    shell("$cc \"$programs\"/trace_events.c -Wl,--dynamic-linker=/lib/absent.so -o stray");
    assert_refused("./stray", ERROR_FAILED, arch == arch_of_host() ? "--sysroot" : "apt install");
    options.sysroot = ".";
    assert_refused("./events", ERROR_FAILED, "lacks");
    options.sysroot = "absent";
    assert_refused("./events", ERROR_FAILED, "No such file");
}

static void explains_why_qemu_did_not_start(void **state)
{
    (void)state;
    options.launcher = &qemu_launcher;
    options.guest_cpu = "abacus";
    assert_refused("./loop", ERROR_FAILED, "unable to find CPU model 'abacus'");
    options.qemu = "./absent";
    assert_refused("./loop", ERROR_FAILED, "no such executable");
    options.qemu = "true";
    assert_refused("./loop", ERROR_FAILED, "not a user-mode QEMU");
    shell("cat > pluginless <<'END'\n#!/bin/sh\necho qemu-any version 10.0.2\n"
          "while [ $# -gt 0 ] && [ \"$1\" != -plugin ]; do shift; done\n"
          "echo \"qemu: unknown option '${1#-}'\" >&2; exit 1\nEND\nchmod +x pluginless");
    options.qemu = "./pluginless";
    assert_refused("./loop", ERROR_FAILED, "(10.0.2) was built without plugin support");
}

static int reset_options(void **state)
{
    (void)state;
    options =
        (struct tracer_options){.launcher = launcher, .guest_cpu = "max", .wants_accesses = true};
    return 0;
}

static int build_programs(void **state)
{
    (void)state;
    g_autofree char *made = g_dir_make_tmp("takt tracer-XXXXXX", NULL);
    directory = realpath(made, NULL);
    if (!directory || chdir(directory) != 0)
        return -1;
    shell("$cc -nostdlib -static \"$programs\"/trace_loop.S -o loop;"
          "$cc -O1 -pthread \"$programs\"/trace_events.c -o events;"
          "$cc -shared -fPIC \"$programs\"/trace_library.c -o library.so");
    return 0;
}

static int remove_programs(void **state)
{
    (void)state;
    g_autofree char *quoted = g_shell_quote(directory ? directory : "");
    g_autofree char *removal = g_strconcat("rm -r ", quoted, NULL);
    shell(removal);
    clear_counters();
    free(directory);
    return chdir("/");
}

#define TEST(name) cmocka_unit_test_setup(name, reset_options)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(counts_a_loop_longer_than_the_ring),
        TEST(leaves_out_accesses_on_request),
        TEST(loses_nothing_to_sigkill),
        TEST(repeats_its_trace),
        TEST(follows_threads_even_with_no_descriptors),
        TEST(keeps_what_ran_before_a_crash),
        TEST(follows_a_fork_and_its_threads),
        TEST(follows_an_exec_or_goes_on_if_it_fails),
        TEST(tells_apart_libraries_at_one_address),
        TEST(kills_descendants_after_a_signal),
        TEST(keeps_the_programs_surroundings),
        TEST(refuses_what_is_no_program),
        TEST(explains_a_missing_sysroot),
        TEST(explains_why_qemu_did_not_start),
    };
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    int failures = 0;
    static const char *const written_for[] = {"x86_64", "aarch64"};
    for (size_t i = 0; i < G_N_ELEMENTS(written_for); i++) {
        arch = arch_named(written_for[i]);
        failures += cmocka_run_group_tests_name(arch->name, tests, build_programs, remove_programs);
    }
    arch = arch_of_host();
    launcher = &native_launcher;
    if (native_runs(arch))
        failures += cmocka_run_group_tests_name("native", tests, build_programs, remove_programs);
    return failures;
}
