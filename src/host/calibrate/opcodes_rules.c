#include "host/calibrate/opcodes_rules.h"

#include "sim/decode/expansion.h"

#include <math.h>

/* Holds are whole cycles, so it takes two units to give a throughput in halves. */
static const char *const DIVIDERS[][2] = {
    [DIVIDER_INTEGER] = {"IntDividerA", "IntDividerB"},
    [DIVIDER_FLOAT] = {"FpDividerA", "FpDividerB"},
};

/* Schedulers lose up to this much when several ports are nearly full. */
static const double MAX_SLOWER = 1.22, MAX_FASTER = 0.93;
/* In the unit of ports_misfit: what the model's own ports may lose by, and still stay. */
static const double BENEFIT_OF_DOUBT = 0.45;

enum {
    MAX_SLOTS = 200,
    MAX_EMPTY_SLOTS = 2,
    MAX_CYCLES = 5000,
    EXACT_UP_TO = 24, /* cycles or slots; above it, a tenth either way is no difference */
};

void rules_add_dividers(json_t *units)
{
    for (enum divider divider = DIVIDER_INTEGER; divider <= DIVIDER_FLOAT; divider++)
        for (unsigned half = 0; half < 2; half++)
            json_array_append_new(
                units, json_pack("{ssss}", "name", DIVIDERS[divider][half], "source", "measured"));
}

static bool differs(int measured, int modelled)
{
    return abs(measured - modelled) > (measured > EXACT_UP_TO ? measured / 10 : 0);
}

static int all_slots(const struct timing_tables *tables, const struct decoded *member)
{
    struct uop uops[MAX_UOPS_PER_INSTRUCTION];
    unsigned count = expand_instruction(tables, &member->instruction, member->timing, uops);
    return uops[count - 1].slots;
}

static bool allows(const struct timing *timing, const struct form_costs *costs)
{
    double predicted = fmax(costs->floor, ports_cycles(timing->uses, timing->use_count));
    return costs->throughput <= MAX_SLOWER * predicted &&
           costs->throughput >= MAX_FASTER * predicted;
}

double rules_snap(double cycles)
{
    if (cycles < 0.58)
        return round(1000 / round(1 / cycles + 0.15)) / 1000;
    if (cycles < 0.85)
        return 0.667;
    return cycles < 8 ? floor(2 * cycles + 0.35) / 2 : floor(cycles + 0.4);
}

static GString *spell_ports(const struct timing_tables *tables, const struct timing *timing)
{
    GString *text = g_string_new(timing->use_count ? "" : "none");
    for (const struct port_use *use = timing->uses; use < timing->uses + timing->use_count; use++) {
        /* A count would be one micro-op that holds its port; these may go to several at once. */
        for (unsigned uop = 0; uop < use->cycles; uop++) {
            const char *separator = text->len ? " " : "";
            for (uint32_t ports = use->ports; ports; ports &= ports - 1, separator = "|")
                g_string_append_printf(text, "%s%s", separator,
                                       tables->port_names[__builtin_ctz(ports)]);
        }
    }
    return text;
}

/* Other work goes on at a divider's port while it is busy. */
static void set_divider(json_t *rule, const struct timing_tables *tables,
                        const struct opcode_form *form, const struct form_costs *costs)
{
    struct port_mix mixes[MAX_MIXES];
    for (unsigned i = 0; i < costs->mix_count; i++) {
        mixes[i] = costs->mixes[i];
        mixes[i].floor = fmax(mixes[i].floor, costs->throughput);
    }
    struct timing feeding = ports_infer(mixes, costs->mix_count, form->is_vector ? 1 : 3);
    if (!feeding.use_count)
        feeding.uses[feeding.use_count++] =
            (struct port_use){form->is_vector ? tables->vectors : tables->integers, 1};
    g_autoptr(GString) ports = spell_ports(tables, &feeding);
    long hold = CLAMP(lround(2 * rules_snap(costs->throughput)), 1, MAX_HOLD);
    g_string_append_printf(ports, " %s|%s*%ld", DIVIDERS[form->divider][0],
                           DIVIDERS[form->divider][1], hold);
    json_object_set_new(rule, "ports", json_string(ports->str));
}

/* Returns the micro-ops that it then has, or 0 if they are unknown. */
static unsigned set_ports(json_t *rule, const struct timing_tables *tables,
                          const struct opcode_form *form, const struct timing *own,
                          const struct form_costs *costs)
{
    bool is_own_possible = own->is_modelled && allows(own, costs);
    if (costs->mix_count > 1) {
        /* Some cores split a wide operation in two after it is renamed. */
        unsigned max_uops =
            costs->slots > 0 ? (unsigned)costs->slots + form->is_vector : MAX_INFERRED_UOPS;
        struct timing inferred = ports_infer(costs->mixes, costs->mix_count, max_uops);
        double gain = ports_misfit(own, costs->mixes, costs->mix_count) -
                      ports_misfit(&inferred, costs->mixes, costs->mix_count);
        if (allows(&inferred, costs) && (!is_own_possible || gain > BENEFIT_OF_DOUBT)) {
            g_autoptr(GString) ports = spell_ports(tables, &inferred);
            json_object_set_new(rule, "ports", json_string(ports->str));
            unsigned uops = 0;
            for (unsigned i = 0; i < inferred.use_count; i++)
                uops += inferred.uses[i].cycles;
            return uops;
        }
    }
    /* An instruction that a hypervisor traps can be slower than a description may say. */
    if (!is_own_possible)
        json_object_set_new(rule, "throughput",
                            json_real(fmin(rules_snap(costs->throughput), MAX_CYCLES)));
    return 0;
}

/* Front ends leave slots empty around an instruction of several micro-ops, depending on its
 * neighbours. So an excess counts only as far as there are micro-ops to explain it, unless it is
 * large and no ports explain the form either, as with microcode. */
static void set_slots(json_t *rule, const struct timing_tables *tables,
                      const struct decoded *member, int measured, int uops)
{
    const struct timing *own = member->timing;
    int slots = own->slots + measured - all_slots(tables, member);
    bool is_microcode = slots > own->slots + MAX_EMPTY_SLOTS && json_object_get(rule, "throughput");
    if (slots > own->slots && !is_microcode)
        slots = MAX(own->slots, MIN(slots, uops));
    slots = CLAMP(slots, 1, MAX_SLOTS);
    if (differs(slots, own->slots) || !own->is_modelled)
        json_object_set_new(rule, "slots", json_integer(slots));
}

json_t *rule_for(const struct timing_tables *tables, const struct decoded *member,
                 const struct opcode_form *form, const struct form_costs *costs)
{
    const struct timing *own = member->timing;
    json_t *rule = json_object();
    if (costs->latency >= 0 && differs(costs->latency, own->latency))
        json_object_set_new(rule, "latency", json_integer(MIN(costs->latency, MAX_CYCLES)));
    /* A divider in microcode is busy with more than dividing. */
    bool is_microcode = costs->slots < 0 ? costs->throughput > 20 : costs->slots > 12;
    unsigned uops = 0;
    if (costs->throughput > 0 && form->divider && !is_microcode)
        set_divider(rule, tables, form, costs);
    else if (costs->throughput > 0)
        uops = set_ports(rule, tables, form, own, costs);
    if (costs->slots > 0)
        set_slots(rule, tables, member, costs->slots, (int)uops);
    return rule;
}

static bool has_just(json_t *rule, json_t *fields)
{
    const char *key;
    json_t *value;
    json_object_foreach(fields, key, value)
    {
        if (!json_equal(value, json_object_get(rule, key)))
            return false;
    }
    return json_object_size(rule) == json_object_size(fields) + 2;
}

void rules_add(json_t *rules, const char *opcode, json_t *fields)
{
    json_t *rule = NULL;
    for (size_t i = 0; !rule && i < json_array_size(rules); i++)
        if (has_just(json_array_get(rules, i), fields))
            rule = json_array_get(rules, i);
    if (rule) {
        const char *others = json_string_value(json_object_get(rule, "opcodes"));
        json_object_set_new(rule, "opcodes", json_sprintf("%s %s", others, opcode));
    } else if (json_object_size(fields)) {
        rule = json_pack("{ss}", "opcodes", opcode);
        json_object_update(rule, fields);
        json_object_set_new(rule, "source", json_string("measured"));
        json_array_append_new(rules, rule);
    }
    json_decref(fields);
}
