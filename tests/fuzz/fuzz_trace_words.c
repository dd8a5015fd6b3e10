/* A thread's words, through the collector and the model.
 * Instruments: sim/driver/simulation.c sim/engine/fast_engine.c sim/model/lookup.c */
#include "fuzz.h"
#include "sim/driver/simulation.h"
#include "trace/format/trace.h"

#include <string.h>

static const struct {
    const char *sizes, *bytes;
} blocks[] = {
    {"\3\3\2", "\x48\x8b\x07\x48\x01\x06\x75\xf8"}, /* a load, an update and a branch */
    {"\1\2", "\x50\xff\xd0"},                       /* push, call */
    {"\1\1", "\x58\xc3"},                           /* pop, ret */
    {"\2", "\xf3\xa4"},                             /* rep movsb */
    {"\4\2", "\xc5\xfe\x7f\x07\x0f\x05"},           /* a vector store, syscall */
    {"\1", "\x06"},                                 /* no instruction */
};

static struct decode_cache *decoder;

static void prepare(void)
{
    struct error error;
    decoder = decode_cache_new(cpu_load("skylake", NULL, &error), &error);
    uint64_t seed[3 * G_N_ELEMENTS(blocks)];
    for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++) {
        seed[3 * i] = trace_block_word(i);
        seed[3 * i + 1] = trace_access_word(trace_site(0, i % 2), 3, 0x7000);
        seed[3 * i + 2] = trace_access_word(trace_site(1, i % 2), 3, 0x703c);
        fuzz_seed(seed + 3 * i, 3 * sizeof *seed);
    }
    fuzz_seed(seed, sizeof seed);
}

static void run(const char *input, size_t size)
{
    static const char *const none[] = {NULL};
    static const struct selection everything = {.functions = none};
    struct engine *engine = fast_engine_new(decode_cache_tables(decoder), (struct fast_options){0});
    struct simulation *simulation = simulation_new(decoder, engine, &everything, "/program", NULL);
    struct trace_sink sink = simulation_sink(simulation);
    for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++) {
        struct trace_block block = {
            .address = 0x1000 + 64 * i,
            .count = strlen(blocks[i].sizes),
            .sizes = (const uint8_t *)blocks[i].sizes,
            .bytes = (const uint8_t *)blocks[i].bytes,
        };
        sink.define_block(sink.context, &block);
    }
    const uint64_t *words = (const uint64_t *)input;
    size_t count = size / sizeof *words, cut = count / 2;
    void *thread = sink.start_thread(sink.context);
    if (cut)
        sink.consume(sink.context, thread, words, cut);
    if (count)
        sink.consume(sink.context, thread, words + cut, count - cut);
    sink.end_thread(sink.context, thread);
    simulation_free(simulation);
}

FUZZ_TARGET(prepare, run)
