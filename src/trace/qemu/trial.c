#include "trace/qemu/trial.h"

#include "machine/llvm/assembler.h"
#include "trace/format/trace.h"
#include "trace/qemu/qemu.h"
#include "trace/qemu/trial_image.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

struct gathering {
    GPtrArray *results;
    GByteArray *current; /* NULL between results */
    int qemu_release;
};

static void define_block(void *context, const struct trace_block *block)
{
    (void)context, (void)block;
}

static void *start_thread(void *context)
{
    return context;
}

static void consume(void *context, void *thread, const uint64_t *words, size_t count)
{
    (void)thread;
    struct gathering *gathering = context;
    for (size_t i = 0; i < count; i++) {
        if (!trace_is_result(words[i])) {
            gathering->current = NULL;
            continue;
        }
        if (!gathering->current) {
            gathering->current = g_byte_array_new();
            g_ptr_array_add(gathering->results, gathering->current);
        }
        uint32_t piece = (uint32_t)words[i];
        g_byte_array_append(gathering->current, (const uint8_t *)&piece, sizeof piece);
    }
}

static void end_thread(void *context, void *thread)
{
    (void)context, (void)thread;
}

static bool build(int file, const struct program *like, const char *text, struct error *error)
{
    struct assembler *assembler = assembler_new(like->arch, error);
    if (!assembler)
        return false;
    struct assembly code;
    bool is_built = assembler_assemble(assembler, text, &code, error) &&
                    trial_image_write(file, like, &code, error);
    assembler_free(assembler);
    return is_built;
}

static bool trace(int file, const struct tracer_options *like, struct result_locator locator,
                  struct gathering *gathering, struct error *error)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/fd/%d", getpid(), file);
    struct program program = {.path = path, .arch = like->program->arch};
    struct tracer_options options = {.program = &program,
                                     .arguments = (char *[]){path, NULL},
                                     .qemu = like->qemu,
                                     .guest_cpu = program.arch->guest_cpu ? like->guest_cpu : "max",
                                     .input = like->input,
                                     .output = like->output,
                                     .results = locator};
    struct trace_sink sink = {.context = gathering,
                              .define_block = define_block,
                              .start_thread = start_thread,
                              .consume = consume,
                              .end_thread = end_thread};
    struct tracer_result result;
    if (!tracer_run(&options, &sink, &result, error))
        return false;
    gathering->qemu_release = qemu_release_of(result.qemu_version);
    return !result.interrupted || error_set(error, "stopped before the program began");
}

GPtrArray *trial_run(const struct tracer_options *like, const char *assembly,
                     struct result_locator locator, int *qemu_release, struct error *error)
{
    int file = memfd_create("values-trial", MFD_CLOEXEC);
    if (file < 0) {
        error_set(error, "cannot write the test of --values: %s", strerror(errno));
        return NULL;
    }
    g_autoptr(GPtrArray) results =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_byte_array_unref);
    struct gathering gathering = {.results = results};
    bool has_run = build(file, like->program, assembly, error) &&
                   trace(file, like, locator, &gathering, error);
    *qemu_release = gathering.qemu_release;
    close(file);
    return has_run ? g_steal_pointer(&results) : NULL;
}
