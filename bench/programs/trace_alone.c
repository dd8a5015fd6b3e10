/* Runs a program under a tracer, and only copies its trace out of the rings: the least that
 * any engine which needs addresses could cost. It must lie beside takt, and obeys TAKT_TRACER.
 *
 *     trace_alone QEMU_CPU PROGRAM [ARGUMENT]... */
#include "trace/command/choice.h"

#include <stdio.h>
#include <string.h>

enum {
    PIECE_WORDS = 1024
};

static void define_block(void *context G_GNUC_UNUSED, const struct trace_block *block G_GNUC_UNUSED)
{
}

static void *start_thread(void *context)
{
    return context;
}

static void consume(void *context, void *thread G_GNUC_UNUSED, const uint64_t *words, size_t count)
{
    for (size_t done = 0; done < count; done += PIECE_WORDS)
        memcpy(context, words + done, MIN(count - done, PIECE_WORDS) * sizeof *words);
}

static void end_thread(void *context G_GNUC_UNUSED, void *thread G_GNUC_UNUSED)
{
}

int main(int argc, char **argv)
{
    static uint64_t piece[PIECE_WORDS];
    if (argc < 3) {
        fputs("usage: trace_alone QEMU_CPU PROGRAM [ARGUMENT]...\n", stderr);
        return 2;
    }
    struct error error;
    struct program *program = program_find(argv[2], &error);
    struct tracer_options options = {
        .launcher = program ? tracer_choose(program->arch, NULL, NULL, &error) : NULL,
        .program = program,
        .arguments = argv + 2,
        .guest_cpu = argv[1],
        .wants_accesses = true,
        .output = 1};
    struct trace_sink sink = {.context = piece,
                              .define_block = define_block,
                              .start_thread = start_thread,
                              .consume = consume,
                              .end_thread = end_thread};
    struct tracer_result result;
    if (!options.launcher || !tracer_run(&options, &sink, &result, &error)) {
        fprintf(stderr, "trace_alone: %s\n", error.message);
        return 1;
    }
    program_free(program);
    return result.exit_status;
}
