#include "tools/doctor/self_test.h"

#include "trace/format/trace.h"

#include <glib.h>

enum {
    ANSWER = 42
};

/* Aligned, so that no instruction straddles a page, which QEMU 7.2 would list twice. */
static const char source[] =
    "#include <stdlib.h>\n"
    "#define NOPS(count) __attribute__((aligned(256))) static void nops##count(void) \\\n"
    "    { __asm__ volatile(\".rept \" #count \"\\nnop\\n.endr\"); }\n"
    "NOPS(4) NOPS(36)\n"
    "void (*volatile ways[])(void) = {nops4, nops36};\n"
    "int main(int argc, char **argv) {\n"
    "    for (int i = 0; i < 1000; i++) ways[argv[1][0] - '0']();\n"
    "    return 2 * atoi(argv[argc - 1]);\n"
    "}\n";

char *self_test_compiler(const struct arch *arch)
{
    return arch == arch_of_host() ? g_strdup("gcc") : g_strconcat(arch->gnu_triple, "-gcc", NULL);
}

static bool compile(const struct arch *arch, char *path, struct error *error)
{
    g_autofree char *compiler = self_test_compiler(arch);
    g_autofree char *input = g_strconcat(path, ".c", NULL);
    char *command[] = {compiler, "-O1", input, "-o", path, NULL};
    g_autofree char *log = NULL;
    g_autoptr(GError) cause = NULL;
    int status = 0;
    if (g_file_set_contents(input, source, -1, &cause))
        g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, NULL,
                     NULL, NULL, &log, &status, &cause);
    if (g_error_matches(cause, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT))
        return error_set(error, "%s is not in PATH", compiler);
    if (cause)
        return error_set(error, "%s", cause->message);
    return status == 0 ||
           error_set(error, "%s failed: %.*s", compiler, (int)strcspn(log, "\n"), log);
}

struct program *self_test_build(const struct arch *arch, const char *folder, struct error *error)
{
    g_autofree char *path = g_build_filename(folder, "self-test", NULL);
    return compile(arch, path, error) ? program_find(path, error) : NULL;
}

struct counters {
    const char *path;
    GArray *counts; /* of each block's instructions */
    struct self_test_run *run;
};

static void define_block(void *context, const struct trace_block *block)
{
    struct counters *counters = context;
    unsigned count = g_strcmp0(block->path, counters->path) == 0 ? block->count : 0;
    g_array_append_val(counters->counts, count);
}

static void *start_thread(void *context)
{
    return context;
}

static void consume(void *context, void *thread, const uint64_t *words, size_t count)
{
    (void)thread;
    struct counters *counters = context;
    for (size_t i = 0; i < count; i++) {
        uint64_t word = words[i];
        if (!trace_is_block(word))
            counters->run->address_digest = counters->run->address_digest * 1000003 + word;
        else if (trace_payload(word) < counters->counts->len)
            counters->run->instructions +=
                g_array_index(counters->counts, unsigned, trace_payload(word));
    }
}

static void end_thread(void *context, void *thread)
{
    (void)context, (void)thread;
}

bool self_test_run(const struct program *self_test, const struct launcher *launcher,
                   const char *qemu, bool with_extra, struct self_test_run *run,
                   struct error *error)
{
    *run = (struct self_test_run){0};
    g_autoptr(GArray) counts = g_array_new(false, false, sizeof(unsigned));
    struct tracer_options options = {
        .launcher = launcher,
        .program = self_test,
        .arguments = (char *[]){"self-test", with_extra ? "1" : "0", "21", NULL},
        .qemu = qemu,
        .wants_accesses = true,
        .output = STDERR_FILENO,
    };
    struct trace_sink sink = {.context = &(struct counters){self_test->path, counts, run},
                              .define_block = define_block,
                              .start_thread = start_thread,
                              .consume = consume,
                              .end_thread = end_thread};
    struct tracer_result result;
    if (!tracer_run(&options, &sink, &result, error))
        return false;
    run->interrupted = result.interrupted;
    return (result.exit_status == ANSWER && !result.interrupted) ||
           error_set(error, "the test program ended with status %d, not %d", result.exit_status,
                     ANSWER);
}
