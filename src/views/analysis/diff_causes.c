#include "views/analysis/diff_causes.h"

#include "profile/annotated_code.h"
#include "views/analysis/report.h"
#include "views/analysis/same_work.h"

#include <math.h>
#include <string.h>

/* Generous prices in cycles, so that an event which could account for a change is taken to. */
enum {
    NEAR_EVENT_CYCLES = 20,
    MEMORY_ACCESS_CYCLES = 300,
};

const char *change_cause_name(enum change_cause cause)
{
    static const char *const names[CHANGE_CAUSES] = {
        [CHANGED_BY_WORK] = "work",
        [CHANGED_BY_CODE_ALIGNMENT] = "code_alignment",
        [CHANGED_BY_DATA_ALIGNMENT] = "data_alignment",
        [CHANGED_BY_CONTEXT] = "context",
    };
    return names[cause];
}

static GArray *code_of(const struct code_index *index, const GPtrArray *parts)
{
    GArray *code = g_array_new(false, false, sizeof(struct indexed_instruction));
    for (size_t i = 0; parts && i < parts->len; i++) {
        g_autoptr(GArray) part = code_index_instructions(index, parts->pdata[i]);
        g_array_append_vals(code, part->data, part->len);
    }
    return code;
}

static bool compare_functions(const GArray *matches, struct profile *const profiles[SIDE_COUNT],
                              struct sameness *found, struct error *error)
{
    struct code_index *base = NULL, *next = NULL;
    struct disassembler *disassembler = NULL;
    bool is_ready = (base = code_index_read(profiles[SIDE_BASE], 0, error)) &&
                    (next = code_index_read(profiles[SIDE_NEW], 0, error)) &&
                    (disassembler = disassembler_for(profile_run(profiles[SIDE_BASE]), error));
    for (size_t i = 0; is_ready && i < matches->len; i++) {
        const struct match *match = &g_array_index(matches, struct match, i);
        g_autoptr(GArray) before = code_of(base, match->parts[SIDE_BASE]);
        g_autoptr(GArray) after = code_of(next, match->parts[SIDE_NEW]);
        found[i] = compare_work(disassembler, (GArray *const[]){before, after});
    }
    disassembler_free(disassembler);
    code_index_free(base);
    code_index_free(next);
    return is_ready;
}

static double growth(const struct match *match, enum metric metric)
{
    return (double)difference(match->costs[SIDE_BASE].metrics[metric],
                              match->costs[SIDE_NEW].metrics[metric]);
}

/* Other values, or another order of accesses, would show in these. */
static double share_of_events(const struct match *match)
{
    double near = growth(match, METRIC_MISPREDICTS) + growth(match, METRIC_L1D_MISSES);
    double far = growth(match, METRIC_LLC_MISSES) + growth(match, METRIC_COHERENCE_MISSES);
    double kernel = growth(match, METRIC_KERNEL_CYCLES);
    return (NEAR_EVENT_CYCLES * near + MEMORY_ACCESS_CYCLES * far + kernel) /
           growth(match, METRIC_CYCLES);
}

static double share_of(const struct match *match, enum stall stall)
{
    return (double)difference(match->costs[SIDE_BASE].stalls[stall],
                              match->costs[SIDE_NEW].stalls[stall]) /
           growth(match, METRIC_CYCLES);
}

/* A loop that is fetched in one more piece loses up to a cycle per iteration. Its instructions then
 * come just in time, so that cycle may be charged to their dependences and not to the frontend. */
static bool could_be_fetching(const struct match *match)
{
    return share_of(match, STALL_FRONTEND) >= 0.5 ||
           (share_of(match, STALL_MEMORY) + share_of(match, STALL_PORTS) < 0.5 &&
            fabs(growth(match, METRIC_CYCLES)) <=
                (double)match->costs[SIDE_NEW].metrics[METRIC_BRANCHES]);
}

/* Whether cycles can be put down to placement at all. */
static bool are_alike(const struct diff *diff)
{
    const struct diff_side *base = &diff->sides[SIDE_BASE], *next = &diff->sides[SIDE_NEW];
    return diff->lead == METRIC_CYCLES && !diff->obstacle && !diff_is_sampled(diff) &&
           g_strcmp0(base->cpu->digest, next->cpu->digest) == 0;
}

static enum change_cause cause_of(const struct diff *diff, const struct match *match,
                                  struct sameness found)
{
    if (!found.is_same_work)
        return CHANGED_BY_WORK;
    bool have_cycles_moved = diff->lead == METRIC_TIME && growth(match, METRIC_CYCLES) != 0;
    if (growth(match, diff->lead) == 0 && !have_cycles_moved)
        return CHANGED_BY_NOTHING;
    if (diff->lead == METRIC_INSTRUCTIONS)
        return CHANGED_BY_CODE_ALIGNMENT; /* only padding can differ */
    if (!are_alike(diff) || share_of_events(match) >= 0.5)
        return CHANGED_BY_CONTEXT;
    if (found.has_code_moved && could_be_fetching(match))
        return CHANGED_BY_CODE_ALIGNMENT;
    return found.has_data_moved && share_of(match, STALL_FRONTEND) < 0.5 ? CHANGED_BY_DATA_ALIGNMENT
                                                                         : CHANGED_BY_CONTEXT;
}

/* Then moved data may reach a function that does not name it, through a pointer. */
static bool has_only_data_moved(const struct sameness *found, size_t count)
{
    bool has_moved = false;
    for (size_t i = 0; i < count; i++) {
        if (!found[i].is_same_work)
            return false;
        has_moved |= found[i].has_data_moved;
    }
    return has_moved;
}

bool diff_find_causes(struct diff *diff, GArray *matches,
                      struct profile *const profiles[SIDE_COUNT], struct error *error)
{
    g_autofree struct sameness *found = g_new0(struct sameness, matches->len);
    if (strcmp(diff->sides[SIDE_BASE].run->arch, diff->sides[SIDE_NEW].run->arch) == 0 &&
        !compare_functions(matches, profiles, found, error))
        return false;
    bool has_data_moved = has_only_data_moved(found, matches->len);
    for (size_t i = 0; i < matches->len; i++) {
        struct match *match = &g_array_index(matches, struct match, i);
        found[i].has_data_moved |= has_data_moved;
        match->cause = cause_of(diff, match, found[i]);
        diff->growth_by_cause[match->cause] +=
            difference(match->costs[SIDE_BASE].metrics[diff->lead],
                       match->costs[SIDE_NEW].metrics[diff->lead]);
    }
    return true;
}
