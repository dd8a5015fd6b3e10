/* A trace file, through its reader, the collector and the model.
 * Instruments: trace/file/facts.c trace/file/feed.c trace/file/reader.c trace/file/records.c */
#include "fuzz.h"
#include "sim/driver/simulation.h"
#include "trace/file/reader.h"

static struct decode_cache *decoder;

static void prepare(void)
{
    struct error error;
    decoder = decode_cache_new(cpu_load("skylake", NULL, &error), &error);
    fuzz_shell("cp \"$TAKT_SOURCE/tests/fixtures/v1.trace\" seed.trace");
    fuzz_seed_file("seed.trace");
}

static void replay_all(struct trace_reader *reader)
{
    static const char *const none[] = {NULL};
    static const struct selection everything = {.functions = none};
    struct engine *engine = fast_engine_new(decode_cache_tables(decoder), (struct fast_options){0});
    struct simulation *simulation = simulation_new(decoder, engine, &everything, "/program", NULL);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    struct tracer_result result;
    struct replay replay = {feed_new(simulation_sink(simulation), decoder),
                            process_tree_new((char *[]){"program", NULL}), &result, warnings,
                            &simulation->has_enough};
    struct error error;
    if (!trace_reader_replay(reader, &replay, &error))
        fuzz_touch(error.message);
    feed_free(replay.feed);
    process_tree_free(replay.process_tree);
    simulation_free(simulation);
}

static void run(const char *input, size_t size)
{
    struct error error;
    struct trace_reader *reader = trace_reader_open(fuzz_file(input, size), &error);
    if (reader)
        replay_all(reader);
    trace_reader_close(reader);
}

FUZZ_TARGET(prepare, run)
