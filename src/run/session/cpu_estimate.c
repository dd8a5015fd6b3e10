#include "run/session/cpu_estimate.h"

#include "profile/packing.h"
#include "run/session/caveats.h"
#include "run/session/lacking.h"
#include "sim/sampling/sampling_engine.h"

/* A selection uses the sampling engine too, to keep the rest warm without timing it. */
static bool skips_timing(const struct estimate_options *options)
{
    return options->engine == ENGINE_FAST &&
           (options->fast.samples || !selection_is_all(&options->selection));
}

bool cpu_estimate_start(struct cpu_estimate *cpu_estimate, const struct cpu *cpu,
                        const struct estimate_options *options, const struct selection *selection,
                        const struct trace_setting *setting, struct error *error)
{
    *cpu_estimate = (struct cpu_estimate){.cpu = cpu, .decoder = decode_cache_new(cpu, error)};
    if (!cpu_estimate->decoder)
        return false;
    struct engine *engine = NULL;
    struct fast_options fast = options->fast;
    fast.has_one_core = setting->cores == 1;
    if (options->engine == ENGINE_FAST)
        engine = fast_engine_new(decode_cache_tables(cpu_estimate->decoder), fast);
    cpu_estimate->is_sampled = skips_timing(options);
    if (cpu_estimate->is_sampled)
        engine = sampling_engine_new(engine);
    if (options->engine == ENGINE_MCA) {
        engine = mca_engine_new(cpu, error);
        if (!engine)
            return false;
    }
    cpu_estimate->simulation =
        simulation_new(cpu_estimate->decoder, engine, selection,
                       setting->program ? setting->program : "", setting->sysroot);
    cpu_estimate->simulation->has_one_core = setting->cores == 1;
    cpu_estimate->simulation->max_instructions = options->max_instructions;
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

void cpu_estimates_finish(struct cpu_estimate *cpu_estimates, size_t count, enum engine_kind engine,
                          const struct tracer_limits *limits, GPtrArray *warnings)
{
    for (struct cpu_estimate *cpu_estimate = cpu_estimates; cpu_estimate < cpu_estimates + count;
         cpu_estimate++) {
        unsigned first = warnings->len;
        aggregation_init(&cpu_estimate->aggregation, cpu_estimate->simulation);
        cpu_estimate->lacking_features =
            lacking_find(&cpu_estimate->aggregation, cpu_estimate->decoder, warnings);
        if (engine != ENGINE_COUNT)
            caveats_of_model(warnings, &cpu_estimate->aggregation, cpu_estimate->cpu,
                             engine == ENGINE_MCA, limits);
        if (count > 1)
            name_cpu_in(warnings, first, cpu_estimate->cpu);
    }
}

static struct recorded_object *object_of(const struct cpu_estimate *cpu_estimate, unsigned index)
{
    return &g_array_index(cpu_estimate->aggregation.objects, struct recorded_object, index);
}

static void merge_object(struct cpu_estimate *cpu_estimates, size_t count, unsigned index)
{
    struct recorded_object *object = object_of(cpu_estimates, index);
    g_autofree struct unpacker *sources = g_new(struct unpacker, count);
    for (size_t cpu = 0; cpu < count; cpu++) {
        const struct recorded_object *own = object_of(&cpu_estimates[cpu], index);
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

static void merge_threads(struct cpu_estimate *cpu_estimates, size_t count)
{
    struct aggregation *aggregation = &cpu_estimates->aggregation;
    struct costs *merged = g_new(struct costs, aggregation->threads->len * count);
    for (unsigned i = 0; i < aggregation->threads->len; i++) {
        for (size_t cpu = 0; cpu < count; cpu++)
            merged[i * count + cpu] = cpu_estimates[cpu].aggregation.thread_costs[i];
        g_array_index(aggregation->threads, struct recorded_thread, i).costs = &merged[i * count];
    }
    g_free(aggregation->thread_costs);
    aggregation->thread_costs = merged;
}

void cpu_estimates_merge(struct cpu_estimate *cpu_estimates, size_t count)
{
    if (count == 1)
        return;
    for (unsigned i = 0; i < cpu_estimates->aggregation.objects->len; i++)
        merge_object(cpu_estimates, count, i);
    merge_threads(cpu_estimates, count);
    for (const struct cpu_estimate *cpu_estimate = cpu_estimates + 1;
         cpu_estimate < cpu_estimates + count; cpu_estimate++)
        g_array_append_vals(cpu_estimates->aggregation.regions,
                            cpu_estimate->aggregation.regions->data,
                            cpu_estimate->aggregation.regions->len);
}

void cpu_estimate_clear(struct cpu_estimate *cpu_estimate)
{
    if (cpu_estimate->aggregation.objects)
        aggregation_clear(&cpu_estimate->aggregation);
    simulation_free(cpu_estimate->simulation);
    decode_cache_free(cpu_estimate->decoder);
    g_free(cpu_estimate->lacking_features);
}
