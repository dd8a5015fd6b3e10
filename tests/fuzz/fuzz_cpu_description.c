/* A description file, from its text to the timing of an instruction.
 * Instruments: machine/cpu/description.c machine/cpu/fields.c machine/cpu/corrections.c
 * Instruments: machine/cpu/lineage.c machine/cpu/layers.c
 * Instruments: sim/decode/timing.c sim/decode/port_map.c
 * Instruments: base/glob.c */
#include "fuzz.h"
#include "sim/decode/decoded.h"

static void prepare(void)
{
    fuzz_shell("cp \"$TAKT_SOURCE/tests/fixtures/cpu-description-v1.json\" seed.json");
    fuzz_seed_file("seed.json");
    fuzz_seed_text("{\"schema_version\": 1, \"name\": \"mine\", \"arch\": \"x86_64\",\n"
                   " \"inherits\": \"haswell\",\n"
                   " \"parameters\": {\"window\": 100, \"in_order\": false},\n"
                   " \"units\": [{\"name\": \"Extra\", \"like\": \"HWPort0\"}],\n"
                   " \"instructions\": [{\"opcodes\": \"IMUL*\", \"latency\": 4,\n"
                   "                   \"ports\": \"Extra|HWPort1 loads*2\"}]}");
    struct error error;
    struct cpu *cpu = cpu_load("corpus/seed-1", NULL, &error);
    if (!cpu)
        g_error("%s", error.message);
    cpu_free(cpu);
}

static void run(const char *input, size_t size)
{
    struct error error;
    struct cpu *cpu = cpu_load(fuzz_file(input, size), NULL, &error);
    if (!cpu)
        return;
    struct decode_cache *cache = decode_cache_new(cpu, &error);
    if (cache)
        decode_cache_get(cache, (const uint8_t *)"\x48\x0f\xaf\xc0", 4);
    decode_cache_free(cache);
    cpu_free(cpu);
}

FUZZ_TARGET(prepare, run)
