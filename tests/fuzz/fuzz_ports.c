/* The `ports` of a description's instruction.
 * Instruments: sim/decode/port_map.c */
#include "fuzz.h"
#include "sim/decode/decoded.h"
#include "sim/decode/port_map.h"

static struct decode_cache *cache;

static void prepare(void)
{
    struct error error;
    cache = decode_cache_new(cpu_load("haswell", NULL, &error), &error);
    fuzz_seed_text("HWPort0|HWPort1 HWDivider*4 loads stores integers none");
}

static void run(const char *input, size_t size)
{
    (void)size;
    const struct timing_tables *tables = decode_cache_tables(cache);
    struct timing timing;
    struct error error;
    if (!port_map_parse(tables, input, &timing, &error))
        return;
    for (const struct port_use *use = timing.uses; use < timing.uses + timing.use_count; use++) {
        g_assert_true(use->ports != 0 && use->ports >> tables->port_count == 0);
        g_assert_true(use->cycles >= 1 && use->cycles <= MAX_HOLD);
    }
}

FUZZ_TARGET(prepare, run)
