#include "sim/decode/correct.h"

#include "sim/decode/change_index.h"
#include "sim/decode/port_map.h"

#include <math.h>

bool correct_check(const struct timing_tables *tables, struct error *error)
{
    const GArray *changes = tables->cpu->corrections.instructions;
    for (unsigned i = 0; i < changes->len; i++) {
        const char *ports = g_array_index(changes, struct instruction_change, i).ports;
        struct timing timing;
        if (ports && !port_map_parse(tables, ports, &timing, error))
            return false;
    }
    return true;
}

/* The cycles that the ports of `use` spend on each instruction, on all that must go to them. */
static double pressure_on(const struct timing *timing, const struct port_use *use)
{
    unsigned cycles = 0;
    for (unsigned i = 0; i < timing->use_count; i++)
        cycles += timing->uses[i].ports & ~use->ports ? 0 : timing->uses[i].cycles;
    return (double)cycles / __builtin_popcount(use->ports);
}

static struct port_use *busiest_use(struct timing *timing)
{
    struct port_use *busiest = timing->uses;
    for (struct port_use *use = timing->uses; use < timing->uses + timing->use_count; use++)
        if (pressure_on(timing, use) > pressure_on(timing, busiest))
            busiest = use;
    return busiest;
}

static bool is_about(double a, double b)
{
    return fabs(a - b) <= 0.1 * b;
}

/* Gives a lone micro-op more ports of its kind, or fewer. */
static void resize(const struct timing_tables *tables, struct port_use *use, long count)
{
    uint32_t spare =
        (use->ports & ~tables->vectors ? tables->integers : tables->vectors) & ~use->ports;
    if (count > __builtin_popcount(use->ports | spare))
        spare = (tables->integers | tables->vectors) & ~use->ports;
    for (; __builtin_popcount(use->ports) < count && spare; spare &= spare - 1)
        use->ports |= spare & -spare;
    while (__builtin_popcount(use->ports) > MAX(count, 1))
        use->ports &= use->ports - 1;
}

/* A measurement tells how often an instruction can start, but not on which ports. So this changes
 * as little as it can of the busiest ones, until they allow just that. */
static void fit_throughput(const struct timing_tables *tables, struct timing *timing, double cycles)
{
    if (!timing->use_count)
        timing->uses[timing->use_count++] = (struct port_use){tables->integers, 1};
    for (unsigned attempt = 0; attempt < SCHEDULE_MAX_USES; attempt++) {
        struct port_use *use = busiest_use(timing);
        double pressure = pressure_on(timing, use);
        if (is_about(pressure, cycles))
            return;
        long wanted = lround(use->cycles + (cycles - pressure) * __builtin_popcount(use->ports));
        if (wanted < 1 && timing->use_count > 1) {
            *use = timing->uses[--timing->use_count];
            continue;
        }
        /* More than a micro-op can hold of so many ports may fit on one. */
        if (wanted > MAX_HOLD && use->ports & (use->ports - 1)) {
            use->ports &= -use->ports;
            continue;
        }
        use->cycles = (unsigned)CLAMP(wanted, 1, MAX_HOLD);
        /* One micro-op on fewer ports is likelier than several. */
        if (timing->use_count == 1 && cycles < 1.1 && (timing->slots == 1 || wanted < 1)) {
            use->cycles = 1;
            resize(tables, use, lround(1 / cycles));
            return;
        }
    }
}

static void apply(const struct timing_tables *tables, const struct instruction_change *change,
                  struct timing *timing)
{
    struct error checked;
    /* A placeholder's micro-ops mean nothing once the instruction has a real entry. */
    if (!timing->is_modelled)
        *timing = (struct timing){.is_modelled = true,
                                  .slots = 1,
                                  .latency = timing->latency,
                                  .use_count = 1,
                                  .uses = {{tables->integers, 1}}};
    /* How late a source may come was relative to the old latency. */
    if (change->latency >= 0) {
        timing->latency = (int16_t)change->latency;
        timing->accumulator_latency = (uint8_t)CLAMP(change->latency, 1, UINT8_MAX);
    }
    if (change->accumulator_latency >= 0)
        timing->accumulator_latency = (uint8_t)change->accumulator_latency;
    if (change->slots >= 0)
        timing->slots = (uint8_t)change->slots;
    if (change->slack >= 0)
        timing->slack = (uint8_t)change->slack;
    if (change->leads >= 0)
        timing->leads = change->leads;
    if (change->regions >= 0)
        timing->regions = (uint8_t)change->regions;
    if (change->ports)
        port_map_parse(tables, change->ports, timing, &checked);
    if (change->throughput < 0)
        return;
    double max_slots = ceil(change->throughput * tables->cpu->parameters.rename_width * 1.05 - 0.5);
    timing->slots = (uint8_t)CLAMP(max_slots, 1, timing->slots);
    fit_throughput(tables, timing, change->throughput);
}

static void apply_matching(const struct timing_tables *tables, const GArray *changes,
                           struct change_index *index, const char *name, struct timing *timing)
{
    const GArray *matching = change_index_find(index, name);
    for (unsigned i = 0; i < matching->len; i++) {
        unsigned place = g_array_index(matching, unsigned, i);
        apply(tables, &g_array_index(changes, struct instruction_change, place), timing);
    }
}

void correct_timing(const struct timing_tables *tables, const char *name, struct timing *timing)
{
    apply_matching(tables, tables->cpu->corrections.instructions, tables->changes, name, timing);
}

struct fallbacks {
    struct corrections corrections;
    struct change_index *index; /* NULL until they are read */
};

struct fallbacks *fallbacks_new(void)
{
    return g_new0(struct fallbacks, 1);
}

void fallbacks_free(struct fallbacks *fallbacks)
{
    g_clear_pointer(&fallbacks->index, change_index_free);
    corrections_clear(&fallbacks->corrections);
    g_free(fallbacks);
}

void correct_placeholder(const struct timing_tables *tables, const char *name,
                         struct timing *timing)
{
    struct fallbacks *fallbacks = tables->fallbacks;
    if (timing->is_modelled || !name)
        return;
    if (!fallbacks->index) {
        const struct arch *arch = tables->cpu->arch;
        const char *file = (arch->cpus_of ? arch->cpus_of : arch)->name;
        struct error error;
        if (!corrections_read_shipped(&fallbacks->corrections, "measured", file, &error) ||
            !corrections_read_shipped(&fallbacks->corrections, "derived", file, &error))
            g_error("%s", error.message); /* only a faulty build can cause it */
        fallbacks->index = change_index_new(fallbacks->corrections.instructions);
    }
    apply_matching(tables, fallbacks->corrections.instructions, fallbacks->index, name, timing);
}
