#include "estimate/lane.h"

#include "estimate/caveats.h"
#include "profile/packing.h"

bool lane_start(struct lane *lane, const struct cpu *cpu, const struct estimate_options *options,
                const struct selection *selection, const char *main_path, const char *sysroot,
                struct error *error)
{
    *lane = (struct lane){.cpu = cpu, .decoder = decode_cache_new(cpu, error)};
    if (!lane->decoder)
        return false;
    struct engine *engine = NULL;
    if (options->engine == ENGINE_FAST)
        engine = fast_engine_new(decode_cache_tables(lane->decoder), options->fast);
    if (options->engine == ENGINE_MCA) {
        engine = mca_engine_new(cpu, error);
        if (!engine)
            return false;
    }
    lane->collector = collector_new(lane->decoder, engine, selection, main_path, sysroot);
    lane->collector->most_instructions = options->most_instructions;
    return true;
}

static void name_cpu_in(GPtrArray *warnings, unsigned first, const struct cpu *cpu)
{
    for (unsigned i = first; i < warnings->len; i++) {
        if (g_str_has_prefix(warnings->pdata[i], cpu->name))
            continue;
        g_autofree char *warning = warnings->pdata[i];
        warnings->pdata[i] = g_strdup_printf("on %s, %s", cpu->name, warning);
    }
}

void lanes_finish(struct lane *lanes, size_t count, enum engine_kind engine,
                  const char *qemu_version, GPtrArray *warnings)
{
    for (struct lane *lane = lanes; lane < lanes + count; lane++) {
        unsigned first = warnings->len;
        ledger_init(&lane->ledger, lane->collector);
        if (engine == ENGINE_FAST)
            caveats_of_model(warnings, &lane->ledger, lane->cpu, qemu_version);
        if (engine == ENGINE_MCA)
            caveats_of_mca(warnings, &lane->ledger, lane->cpu);
        if (count > 1)
            name_cpu_in(warnings, first, lane->cpu);
    }
}

static struct recorded_object *object_of(const struct lane *lane, unsigned index)
{
    return &g_array_index(lane->ledger.objects, struct recorded_object, index);
}

static void merge_object(struct lane *lanes, size_t count, unsigned index)
{
    struct recorded_object *object = object_of(lanes, index);
    g_autofree struct unpacker *sources = g_new(struct unpacker, count);
    for (size_t cpu = 0; cpu < count; cpu++) {
        const struct recorded_object *own = object_of(&lanes[cpu], index);
        g_assert(own->instruction_count == object->instruction_count);
        sources[cpu] = (struct unpacker){own->costs->data, own->costs->data + own->costs->len};
    }
    GByteArray *merged = g_byte_array_new();
    for (size_t i = 0; i < object->instruction_count; i++) {
        for (size_t cpu = 0; cpu < count; cpu++) {
            struct costs costs;
            unpack_costs(&sources[cpu], &costs);
            pack_costs(merged, &costs);
        }
    }
    g_byte_array_unref((GByteArray *)object->costs);
    object->costs = merged;
}

static void merge_threads(struct lane *lanes, size_t count)
{
    struct ledger *ledger = &lanes->ledger;
    struct costs *merged = g_new(struct costs, ledger->threads->len * count);
    for (unsigned i = 0; i < ledger->threads->len; i++) {
        for (size_t cpu = 0; cpu < count; cpu++)
            merged[i * count + cpu] = lanes[cpu].ledger.thread_costs[i];
        g_array_index(ledger->threads, struct recorded_thread, i).costs = &merged[i * count];
    }
    g_free(ledger->thread_costs);
    ledger->thread_costs = merged;
}

void lanes_merge(struct lane *lanes, size_t count)
{
    if (count == 1)
        return;
    for (unsigned i = 0; i < lanes->ledger.objects->len; i++)
        merge_object(lanes, count, i);
    merge_threads(lanes, count);
    for (const struct lane *lane = lanes + 1; lane < lanes + count; lane++)
        g_array_append_vals(lanes->ledger.regions, lane->ledger.regions->data,
                            lane->ledger.regions->len);
}

void lane_clear(struct lane *lane)
{
    if (lane->ledger.objects)
        ledger_clear(&lane->ledger);
    collector_free(lane->collector);
    decode_cache_free(lane->decoder);
}
