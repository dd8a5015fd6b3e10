#include "host/calibrate/opcodes_blockers.h"

#include <math.h>

const char PLAIN_OPCODE[] = "CMP32rr";

/* None reads its result's register, so any number of copies can write the same one. VEX forms of
 * 128 bits mix with both SSE and AVX at no cost. */
static const char *const BLOCKER_OPCODES[] = {
    PLAIN_OPCODE, "VPADDDrr",  "RORX32ri",    "IMUL32rri", "VPSHUFDri", "VMULPSrr",
    "VADDPSrr",   "VPSADBWrr", "VPMOVMSKBrr", "VPSLLDri",  "VPMULLWrr", "VCVTDQ2PSrr"};

enum {
    BLOCKER_COUNT = G_N_ELEMENTS(BLOCKER_OPCODES),
    GENERAL_BLOCKERS = 2, /* the first ones, which run on every port of their kind */
    MAX_NEW_UNITS = 3,    /* of a kind */
};

struct reference {
    const struct opcode_form *form;
    uint32_t ports; /* in the model; 0 unless it is one micro-op there, and was measured */
    int port_count; /* on the host */
};

bool is_blocker(const struct opcode_form *form)
{
    for (unsigned i = 0; i < BLOCKER_COUNT; i++)
        if (form_has(form, BLOCKER_OPCODES[i]))
            return true;
    return false;
}

const struct trial *trial_named(const GArray *trials, const char *opcode)
{
    for (unsigned i = 0; i < trials->len; i++)
        if (form_has(g_array_index(trials, struct trial, i).form, opcode))
            return &g_array_index(trials, struct trial, i);
    return NULL;
}

static struct reference reference_of(struct decode_cache *model, const GArray *trials,
                                     const char *opcode)
{
    const struct trial *trial = trial_named(trials, opcode);
    if (!trial || trial_throughput(trial) < 0)
        return (struct reference){0};
    const struct encoding *example = &form_member(trial->form, 0)->example;
    const struct timing *timing = decode_cache_get(model, example->bytes, example->size)->timing;
    double rate = 1 / trial_throughput(trial);
    bool is_simple =
        timing->use_count == 1 && timing->uses[0].cycles == 1 && fabs(rate / round(rate) - 1) < 0.1;
    return (struct reference){trial->form, is_simple ? timing->uses[0].ports : 0,
                              (int)lround(rate)};
}

static int shortage(const struct reference *reference)
{
    return reference->port_count - __builtin_popcount(reference->ports);
}

/* The one of `ports` whose double would help the most references, and spoil the fewest. */
static unsigned best_to_double(const struct reference *references, uint32_t ports)
{
    unsigned best = 0;
    for (int max = INT_MIN; ports; ports &= ports - 1) {
        unsigned port = (unsigned)__builtin_ctz(ports);
        int gain = 0;
        for (unsigned i = 0; i < BLOCKER_COUNT; i++)
            if (references[i].ports >> port & 1)
                gain += shortage(&references[i]) > 0 ? 1 : -1;
        if (gain > max) {
            max = gain;
            best = port;
        }
    }
    return best;
}

void blockers_add_units(json_t *units, struct decode_cache *model, const GArray *trials)
{
    static const char *const kinds[GENERAL_BLOCKERS] = {"ExtraALU", "ExtraVector"};
    const struct timing_tables *tables = decode_cache_tables(model);
    struct reference references[BLOCKER_COUNT];
    for (unsigned i = 0; i < BLOCKER_COUNT; i++)
        references[i] = reference_of(model, trials, BLOCKER_OPCODES[i]);
    for (unsigned kind = 0; kind < GENERAL_BLOCKERS; kind++) {
        const struct reference *general = &references[kind];
        for (unsigned added = 0; general->ports && shortage(general) > 0 && added < MAX_NEW_UNITS;
             added++) {
            unsigned port = best_to_double(references, general->ports);
            json_array_append_new(
                units, json_pack("{sossss}", "name", json_sprintf("%s%u", kinds[kind], added + 1),
                                 "like", tables->port_names[port], "source", "measured"));
            for (unsigned i = 0; i < BLOCKER_COUNT; i++)
                references[i].port_count -= (int)(references[i].ports >> port & 1);
        }
    }
}

unsigned blockers_choose(struct blocker *blockers, struct decode_cache *model, const GArray *trials)
{
    unsigned count = 0;
    for (unsigned i = 0; i < BLOCKER_COUNT && count < MAX_BLOCKERS; i++) {
        struct reference reference = reference_of(model, trials, BLOCKER_OPCODES[i]);
        bool is_useful = reference.ports && shortage(&reference) == 0;
        for (unsigned earlier = 0; earlier < count; earlier++)
            is_useful &= blockers[earlier].ports != reference.ports;
        if (is_useful)
            blockers[count++] = (struct blocker){reference.form, reference.ports};
    }
    return count;
}
