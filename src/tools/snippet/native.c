#include "tools/snippet/native.h"

#include "base/texts.h"
#include "host/measure/harness.h"
#include "tools/snippet/native_group.h"

#include <math.h>

static const double MIN_SECONDS = 0.25, TOLERANCE = 0.01;
/* Emulating anything longer would keep the user waiting. */
static const double MAX_ESTIMATED_CYCLES = 5e6;
/* Each batch starts from the same values, so a predictor would learn a short one by heart. */
static const double MISPREDICTS_IN_A_BATCH = 50000, MAX_CYCLES_IN_A_BATCH = 5e6;
static const double NOTABLE_MISPREDICT_SHARE = 0.002; /* of mispredicts to cycles */

struct session {
    struct snippet_set *set;
    const struct native_options *options;
    struct stopwatch watch;
    struct campaign_limits limits;
};

static bool has_assembly_setup(const struct snippet_set *set)
{
    for (unsigned i = 0; set->request->setups->len && i < set->snippets->len; i++)
        if (((struct snippet *)set->snippets->pdata[i])->language == LANGUAGE_C)
            return false;
    return set->request->setups->len;
}

static void prepare(struct snippet_set *set, struct member *member)
{
    struct snippet *snippet = member->snippet;
    struct error error;
    if (!snippet->failure && snippet->why_not_runnable) {
        error_set(&error, "it cannot be run, as %s", snippet->why_not_runnable);
        snippet_fail(snippet, &error);
    }
    if (snippet->failure)
        return;
    struct unroll_plan plan = snippet_is_repeatable(snippet) ? unroll_plan(snippet->code->len)
                                                             : (struct unroll_plan){0, 1};
    member->copies[0] = plan.fewer;
    member->copies[1] = plan.more;
    if (snippet->language != LANGUAGE_C && snippet->is_straight && !has_assembly_setup(set))
        return;
    for (int length = 0; length < 2 && !snippet->failure; length++) {
        member->harnesses[length] = snippet_harness(set, snippet, member->copies[length], &error);
        if (!member->harnesses[length])
            snippet_fail(snippet, &error);
    }
}

static struct measurement cost_of_a_copy(const struct member *member)
{
    struct measurement cost = measurement_less(&member->loops[1], &member->loops[0],
                                               member->copies[1] - member->copies[0]);
    /* Around a single copy, the loop's one instruction mostly runs in the snippet's shadow. */
    if (!member->copies[0]) {
        double low = cost.low;
        cost = member->loops[1];
        cost.low = low;
    }
    return cost;
}

/* Returns whether the member must be measured again, in longer batches. */
static bool estimate(struct snippet_set *set, struct member *member, struct native_result *result)
{
    struct snippet *snippet = member->snippet;
    struct error error;
    struct steady_state state = {0};
    if (!snippet->is_straight && result->measured.cycles > MAX_ESTIMATED_CYCLES) {
        g_ptr_array_add(snippet->warnings, g_strdup("it runs too long to be estimated here"));
        return false;
    }
    if (!snippet_estimate(set, snippet, &state, &error)) {
        texts_add(snippet->warnings, "no estimate: %s", error.message);
        return false;
    }
    result->estimate = state.cycles;
    if (state.mispredicts > NOTABLE_MISPREDICT_SHARE * state.cycles)
        member->min_iterations = (uint64_t)(fmin(MISPREDICTS_IN_A_BATCH / state.mispredicts,
                                                 MAX_CYCLES_IN_A_BATCH / state.cycles) /
                                            member->copies[1]);
    steady_state_clear(&state);
    return member->min_iterations > 1;
}

static bool measure_members(struct session *session, struct member *members, size_t count,
                            struct native_result *results, struct error *error)
{
    if (!group_measure(members, count, &session->watch, session->limits, error))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!members[i].snippet->failure)
            results[i].measured = cost_of_a_copy(&members[i]);
    return true;
}

static bool measure_group(struct session *session, struct snippet **snippets, size_t count,
                          struct native_result *results, struct error *error)
{
    struct member members[GROUP_SIZE];
    for (size_t i = 0; i < count; i++) {
        members[i] = (struct member){.snippet = snippets[i]};
        results[i].estimate = NAN;
        prepare(session->set, &members[i]);
    }
    if (!measure_members(session, members, count, results, error))
        return false;
    bool is_again = false;
    for (size_t i = 0; i < count && session->options->estimates; i++)
        if (!snippets[i]->failure)
            is_again |= estimate(session->set, &members[i], &results[i]);
    return !is_again || measure_members(session, members, count, results, error);
}

bool native_measure(struct snippet_set *set, const struct native_options *options,
                    struct native_results *results, struct error *error)
{
    size_t count = set->snippets->len;
    *results = (struct native_results){.each = g_new0(struct native_result, count)};
    struct session session = {
        .set = set,
        .options = options,
        .limits = {MIN_SECONDS, options->max_seconds, TOLERANCE},
    };
    if (!stopwatch_open(&session.watch, options->core_width, error))
        return false;
    stopwatch_close(&session.watch);
    for (size_t first = 0; first < count; first += GROUP_SIZE) {
        if (!measure_group(&session, (struct snippet **)set->snippets->pdata + first,
                           MIN(GROUP_SIZE, count - first), results->each + first, error))
            return false;
        session.limits.min_seconds = 0;
        /* The counter is named only if it served every group. */
        if (!first || session.watch.counter < 0)
            results->clock = stopwatch_name(&session.watch);
    }
    return true;
}
