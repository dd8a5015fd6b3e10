#include "sim/decode/port_map.h"

#include "sim/model/plan.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t units_of(const struct timing_tables *tables, const char *opcode)
{
    struct schedule schedule = {0};
    decoder_schedule_of(tables->decoder, opcode, &schedule);
    uint64_t units = 0;
    for (unsigned i = 0; i < schedule.use_count; i++)
        units |= schedule.uses[i].units;
    return units;
}

uint32_t port_map_of_units(const struct timing_tables *tables, uint64_t units)
{
    uint32_t ports = 0;
    for (; units; units &= units - 1)
        ports |= tables->unit_ports[__builtin_ctzll(units)];
    return ports;
}

static uint32_t port_named(const struct timing_tables *tables, const char *name)
{
    for (unsigned port = 0; port < tables->port_count; port++)
        if (g_ascii_strcasecmp(tables->port_names[port], name) == 0)
            return UINT32_C(1) << port;
    return 0;
}

static uint32_t add_port(struct timing_tables *tables, const char *name)
{
    uint32_t known = port_named(tables, name);
    if (known)
        return known;
    /* No model has so many; if a description does, its last units share a port. */
    if (tables->port_count < MAX_PORTS)
        g_strlcpy(tables->port_names[tables->port_count++], name, sizeof tables->port_names[0]);
    return UINT32_C(1) << (tables->port_count - 1);
}

static void add_memory_ports(struct timing_tables *tables)
{
    const struct cpu_parameters *cpu = &tables->cpu->parameters;
    unsigned loads = (unsigned)cpu->loads_per_cycle, stores = (unsigned)cpu->stores_per_cycle;
    unsigned count = memory_port_count(cpu);
    for (unsigned i = 0; i < count; i++) {
        bool can_load = i < loads, can_store = i >= count - stores;
        char name[24];
        snprintf(name, sizeof name, "%s%u", !can_store ? "load" : can_load ? "memory" : "store", i);
        uint32_t port = add_port(tables, name);
        tables->loads |= can_load ? port : 0;
        tables->stores |= can_store ? port : 0;
        tables->vector_loads |= can_load && i < cpu->vector_loads_per_cycle ? port : 0;
        tables->wide_loads |= i < cpu->wide_loads_per_cycle ? port & tables->vector_loads : 0;
    }
}

/* A micro-op takes its lowest free port, so those that others need least come first. */
static void add_unit_ports(struct timing_tables *tables, uint64_t units)
{
    while (units) {
        unsigned min = (unsigned)__builtin_ctzll(units);
        for (unsigned unit = min; unit < decoder_unit_count(tables->decoder); unit++)
            if (units >> unit & 1 && decoder_unit_demand(tables->decoder, unit) <
                                         decoder_unit_demand(tables->decoder, min))
                min = unit;
        tables->unit_ports[min] = add_port(tables, decoder_unit_name(tables->decoder, min));
        units &= ~(UINT64_C(1) << min);
    }
}

static bool unknown_port(const struct timing_tables *tables, const char *field, const char *name,
                         struct error *error)
{
    error_set(error, "%s: '%s' names '%.60s', which is no unit of %s", tables->cpu->name, field,
              name, tables->cpu->llvm_model);
    g_autoptr(GString) names = g_string_new(NULL);
    for (unsigned port = 0; port < tables->port_count; port++)
        g_string_append_printf(names, " %s", tables->port_names[port]);
    return error_advise(error, "it has:%s", names->str);
}

static bool change_unit(struct timing_tables *tables, const struct unit_change *change,
                        struct error *error)
{
    const char *other_name = change->like ? change->like : change->merged_into;
    uint32_t other = other_name ? port_named(tables, other_name) : 0;
    if (other_name && !other)
        return unknown_port(tables, change->like ? "units[].like" : "units[].merged_into",
                            other_name, error);
    if (change->merged_into && !port_named(tables, change->name))
        return unknown_port(tables, "units[].name", change->name, error);
    uint32_t own = add_port(tables, change->name);
    for (uint32_t *ports = tables->unit_ports; ports < tables->unit_ports + DECODER_MAX_UNITS;
         ports++) {
        if (change->like && *ports & other)
            *ports |= own;
        if (change->merged_into && *ports & own)
            *ports = (*ports & ~own) | other;
    }
    return true;
}

static void compare_wide(struct timing_tables *tables, const char *wide_add)
{
    struct schedule wide = {0};
    if (!wide_add || !decoder_schedule_of(tables->decoder, wide_add, &wide) || !wide.use_count)
        return;
    tables->narrow_only = tables->vectors & ~port_map_of_units(tables, units_of(tables, wide_add));
    tables->llvm_double_pumps = wide.uses[0].cycles == 2;
}

bool port_map_build(struct timing_tables *tables, struct error *error)
{
    const struct arch_samples *samples = &tables->cpu->arch->samples;
    uint64_t integers = units_of(tables, samples->add),
             vectors = units_of(tables, samples->vector_add);
    uint64_t branches = units_of(tables, samples->branch);
    uint64_t memory = (units_of(tables, samples->load) | units_of(tables, samples->store)) &
                      ~(integers | vectors | branches);
    unsigned count = decoder_unit_count(tables->decoder);
    add_memory_ports(tables);
    add_unit_ports(tables, (count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX) & ~memory);
    const GArray *changes = tables->cpu->corrections.units;
    for (unsigned i = 0; i < changes->len; i++)
        if (!change_unit(tables, &g_array_index(changes, struct unit_change, i), error))
            return false;
    tables->integers = port_map_of_units(tables, integers);
    tables->vectors = port_map_of_units(tables, vectors);
    tables->branches = port_map_of_units(tables, branches);
    compare_wide(tables, samples->wide_add);
    tables->scheduled = tables->integers | tables->vectors | tables->branches;
    /* Pipes that also take integer micro-ops have no queue of their own. */
    if (tables->cpu->parameters.vector_scheduler > 0 && !(tables->vectors & tables->integers))
        tables->vector_queue = tables->vectors;
    tables->divider = add_port(tables, "Unpipelined");
    tables->sequencer = add_port(tables, "Sequencer");
    return true;
}

/* The memory ports' own names change with their number, and LLVM has renamed integer ports. */
static uint32_t ports_named(const struct timing_tables *tables, const char *name)
{
    if (g_ascii_strcasecmp(name, "loads") == 0)
        return tables->loads;
    if (g_ascii_strcasecmp(name, "integers") == 0)
        return tables->integers;
    if (g_ascii_strcasecmp(name, "vectors") == 0)
        return tables->vectors;
    return g_ascii_strcasecmp(name, "stores") == 0 ? tables->stores : port_named(tables, name);
}

static bool parse_use(const struct timing_tables *tables, char *text, struct port_use *use,
                      struct error *error)
{
    *use = (struct port_use){.cycles = 1};
    char *times = strchr(text, '*');
    guint64 cycles = 1;
    if (times && !g_ascii_string_to_unsigned(times + 1, 10, 1, MAX_HOLD, &cycles, NULL))
        return error_set(error,
                         "%s: 'instructions[].ports' has '%.60s', but a count is from 1 to %d",
                         tables->cpu->name, text, MAX_HOLD);
    use->cycles = (unsigned)cycles;
    if (times)
        *times = '\0';
    for (char *name; (name = strsep(&text, "|"));) {
        if (!ports_named(tables, name))
            return unknown_port(tables, "instructions[].ports", name, error);
        use->ports |= ports_named(tables, name);
    }
    return true;
}

bool port_map_parse(const struct timing_tables *tables, const char *text, struct timing *timing,
                    struct error *error)
{
    g_autofree char *copy = g_strdup(text);
    timing->use_count = 0;
    for (char *rest = copy, *use; (use = strsep(&rest, " "));) {
        if (!*use || strcmp(use, "none") == 0)
            continue;
        if (timing->use_count == SCHEDULE_MAX_USES)
            return error_set(error, "%s: 'instructions[].ports' has more than %d parts",
                             tables->cpu->name, SCHEDULE_MAX_USES);
        if (!parse_use(tables, use, &timing->uses[timing->use_count++], error))
            return false;
    }
    return true;
}
