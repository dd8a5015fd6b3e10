#include "views/analysis/limit.h"

#include "base/nearest.h"
#include "symbols/names.h"

#include <math.h>
#include <string.h>

static bool parse_metric(struct limit *limit, const char *name, struct error *error)
{
    struct nearest nearest = {.typed = name};
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (g_ascii_strcasecmp(name, metric_name(metric)) == 0) {
            limit->metric = metric;
            return true;
        }
        nearest_offer(&nearest, metric_name(metric));
    }
    error_set_kind(error, ERROR_USAGE, "--limit %s: '%s' is not a metric", limit->text, name);
    if (nearest.best)
        return error_advise(error, "did you mean %s?", nearest.best);
    return error_advise(error, "`takt help diff` lists the metrics");
}

static bool parse_percent(const char *text, double *percent)
{
    char *end = NULL;
    *percent = g_ascii_strtod(text, &end);
    return end != text && isfinite(*percent) && strcmp(end + strspn(end, " "), "%") == 0;
}

static bool refuse_form(const char *text, struct error *error)
{
    error_set_kind(error, ERROR_USAGE, "--limit takes METRIC[@NAME]=N%%, not '%s'", text);
    return error_advise(error, "for example cycles=2%% or instructions@main=0.5%%");
}

bool limit_parse(struct limit *limit, const char *text, struct error *error)
{
    *limit = (struct limit){.text = text};
    /* A function's name may hold either sign: operator=, memcpy@plt. */
    g_autofree char *metric = g_strstrip(g_strdup(text));
    char *amount = strrchr(metric, '=');
    if (!amount || !parse_percent(amount + 1, &limit->percent))
        return refuse_form(text, error);
    *amount = '\0';
    char *function = strchr(metric, '@');
    if (function) {
        *function++ = '\0';
        if (!*g_strstrip(function))
            return refuse_form(text, error);
    }
    if (!parse_metric(limit, g_strchomp(metric), error))
        return false;
    limit->function = g_strdup(function);
    return true;
}

void limit_clear(struct limit *limit)
{
    g_clear_pointer(&limit->function, g_free);
}

static bool is_named(const struct match *match, const char *name)
{
    return name_selects(name, match->name, match_row(match)->function->symbol);
}

static bool refuse_unknown_function(const char *name, const struct diff *diff, struct error *error)
{
    g_autofree char *whole = name_match_key(name);
    for (size_t i = 0; i < diff->function_count; i++) {
        if (strcmp(whole, name) != 0 && is_named(&diff->functions[i], whole)) {
            error_set(error, "a diff counts '%s' as part of '%s'", name, whole);
            return error_advise(error, "limit %s, as another build may split it otherwise", whole);
        }
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    struct nearest nearest = {.typed = name};
    for (size_t i = 0; i < diff->function_count; i++) {
        const char *symbol = match_row(&diff->functions[i])->function->symbol;
        if (!symbol)
            continue;
        char *brief = name_brief(symbol);
        g_ptr_array_add(names, brief);
        nearest_offer(&nearest, brief);
    }
    for (size_t i = 0; i < diff->region_count; i++)
        nearest_offer(&nearest, diff->regions[i].name);
    error_set(error, "no region or function named '%s' ran on either side", name);
    if (nearest.best)
        return error_advise(error, "did you mean %s? For inlined code, mark a region",
                            nearest.best);
    return error_advise(error, "`takt report` lists the functions that ran; for inlined code, mark "
                               "a region");
}

static const struct match *region_named(const struct diff *diff, const char *name)
{
    for (size_t i = 0; name && i < diff->region_count; i++)
        if (strcmp(diff->regions[i].name, name) == 0)
            return &diff->regions[i];
    return NULL;
}

/* A row's own time carries the rounding of other rows, which must not exceed a limit. */
static uint64_t amount_of(const struct diff_side *side, const struct costs *costs,
                          enum metric metric)
{
    return metric == METRIC_TIME ? profile_nanoseconds(side->cpu, costs->metrics[METRIC_CYCLES])
                                 : costs->metrics[metric];
}

static bool measure_region(const struct limit *limit, const struct diff *diff,
                           const struct match *region, uint64_t values[SIDE_COUNT],
                           struct error *error)
{
    for (enum side side = SIDE_BASE; side < SIDE_COUNT; side++) {
        if (!region->rows[side]) {
            error_set(error, "the region '%s' ran only in the %s profile", region->name,
                      side == SIDE_BASE ? "new" : "base");
            return error_advise(error, "mark it on both sides, or limit the total");
        }
        if (region->costs[side].metrics[METRIC_INSTRUCTIONS] == 0) {
            error_set(error, "the region '%s' ran, but holds no instructions in the %s profile",
                      region->name, side == SIDE_BASE ? "base" : "new");
            return error_advise(error, "the compiler may have removed its work, or moved it past "
                                       "the marks: store its result to memory before TAKT_END()");
        }
        if (g_strv_contains(diff->sides[side].run->doubted_regions, region->name)) {
            error_set(error,
                      "in the %s profile, the region '%s' may have handed work to threads that it "
                      "leaves out",
                      side == SIDE_BASE ? "base" : "new", region->name);
            return error_advise(error,
                                "limit the total, or mark the work where those threads do it");
        }
        values[side] = region->costs[side].metrics[limit->metric];
    }
    return true;
}

static bool sum_function(const struct limit *limit, const struct diff *diff,
                         uint64_t values[SIDE_COUNT], struct error *error)
{
    bool ran[SIDE_COUNT] = {false, false};
    struct costs sums[SIDE_COUNT] = {0};
    for (size_t i = 0; i < diff->function_count; i++) {
        const struct match *match = &diff->functions[i];
        if (!is_named(match, limit->function))
            continue;
        for (enum side side = SIDE_BASE; side < SIDE_COUNT; side++) {
            costs_add(&sums[side], &match->costs[side]);
            values[side] = amount_of(&diff->sides[side], &sums[side], limit->metric);
            ran[side] |= match->rows[side] != NULL;
        }
    }
    if (ran[SIDE_BASE] && ran[SIDE_NEW])
        return true;
    if (!ran[SIDE_BASE] && !ran[SIDE_NEW])
        return refuse_unknown_function(limit->function, diff, error);
    error_set(error, "'%s' ran only in the %s profile", limit->function,
              ran[SIDE_BASE] ? "base" : "new");
    return error_advise(error, "if it was inlined or renamed, limit its caller or the total");
}

static bool refuse_missing(enum metric metric, const struct profile_run *run, const char *side,
                           struct error *error)
{
    const char *name = metric_name(metric);
    bool needs_kernel = metric_set_has(KERNEL_METRICS, metric) || metric == METRIC_ELAPSED;
    if (!g_str_equal(run->engine, "fast")) {
        error_set(error, "the %s engine does not model %s", run->engine, name);
        return error_advise(error, "run both sides with --engine fast, or limit instructions");
    }
    if (needs_kernel && !metric_set_has(run->modelled, METRIC_KERNEL_CYCLES)) {
        error_set(error, "the %s profile leaves out the kernel, so %s is unknown", side, name);
        return error_advise(error, "record it again from the program: older profiles, version 1 "
                                   "traces and fed traces hold no kernel");
    }
    if (metric == METRIC_ELAPSED) {
        error_set(
            error,
            "the %s profile has no elapsed time, as its trace does not tell how its threads waited",
            side);
        return error_advise(error, "limit time, which adds up the CPU time of them all");
    }
    error_set(error, "the %s profile is from a takt that did not count %s", side, name);
    return error_advise(error, "record it again with this one");
}

static bool counts_cycles(enum metric metric)
{
    return metric == METRIC_CYCLES || metric == METRIC_USER_CYCLES ||
           metric == METRIC_KERNEL_CYCLES;
}

void limit_set_floor(struct limit *limit, uint64_t cycles)
{
    limit->floor = counts_cycles(limit->metric) ? cycles : 0;
}

/* Whether both sides have the metric, and mean the same by it. */
static bool check_metric(const struct limit *limit, const struct diff *diff, struct error *error)
{
    enum metric metric = limit->metric;
    if (diff_is_mixed(diff) && (metric == METRIC_CYCLES || metric_is_time(metric))) {
        bool is_base = metric_set_has(diff->sides[SIDE_BASE].run->modelled, METRIC_KERNEL_CYCLES);
        error_set(error, "only the %s profile includes the kernel", is_base ? "base" : "new");
        return error_advise(error,
                            "record the %s profile again from the program, or limit user_cycles",
                            is_base ? "new" : "base");
    }
    for (enum side side = SIDE_BASE; side < SIDE_COUNT; side++)
        if (!metric_set_has(diff->sides[side].run->modelled, metric))
            return refuse_missing(metric, diff->sides[side].run, side == SIDE_BASE ? "base" : "new",
                                  error);
    if (diff->is_across_cpus && counts_cycles(metric)) {
        error_set(error, "the CPUs differ, so their cycles do not compare");
        return error_advise(error, "limit time");
    }
    if (limit->function && metric_set_has(TOTALS_ONLY_METRICS, metric)) {
        error_set(error, "only a whole run has %s", metric_name(metric));
        return error_advise(error,
                            "limit time@%s, or select it with `takt run --function` or "
                            "`--region`",
                            limit->function);
    }
    return true;
}

static bool measure(const struct limit *limit, const struct diff *diff, uint64_t values[SIDE_COUNT],
                    struct error *error)
{
    if (diff->obstacle) {
        error_set(error, "%s", diff->obstacle);
        if (diff->failure)
            return error_advise(error, "a limit needs two runs that end alike, with no crash; "
                                       "`takt report --by process` shows each process's end");
        return error_advise(error, "a limit needs two complete runs, made the same way");
    }
    if (!check_metric(limit, diff, error))
        return false;
    const struct match *region = region_named(diff, limit->function);
    if (region)
        return measure_region(limit, diff, region, values, error);
    if (limit->function)
        return sum_function(limit, diff, values, error);
    for (enum side side = SIDE_BASE; side < SIDE_COUNT; side++) {
        const struct costs *totals = &diff->sides[side].cpu->totals;
        if (totals->metrics[METRIC_INSTRUCTIONS] == 0) {
            error_set(error, "the %s profile holds no instructions",
                      side == SIDE_BASE ? "base" : "new");
            return error_advise(error, "check that the selected code runs");
        }
        values[side] = totals->metrics[limit->metric];
    }
    return true;
}

static enum doubt doubt_of(const struct limit *limit, const struct diff *diff)
{
    if (!diff_is_sampled(diff) || metric_origin(limit->metric) < ORIGIN_CLOCK)
        return DOUBT_NONE;
    if (limit->function || !diff_has_interval(diff, limit->metric))
        return DOUBT_NO_INTERVAL;
    struct interval interval = diff_interval(diff, limit->metric);
    double allowed = 1 + limit->percent / 100;
    if (limit->percent >= 0)
        allowed = fmax(allowed, 1 + ratio(diff->sides[SIDE_BASE].cpu->totals.metrics[limit->metric],
                                          limit->floor));
    return interval.low <= allowed && allowed < interval.high ? DOUBT_STRADDLED : DOUBT_NONE;
}

struct verdict limit_judge(const struct limit *limit, const struct diff *diff)
{
    struct verdict verdict = {.limit = limit, .outcome = OUTCOME_UNJUDGED};
    verdict.is_region = region_named(diff, limit->function) != NULL;
    if (!measure(limit, diff, verdict.values, &verdict.reason))
        return verdict;
    uint64_t base = verdict.values[SIDE_BASE];
    double growth = (double)difference(base, verdict.values[SIDE_NEW]);
    /* One rounded division, so that growth of exactly the limit gives the number that was typed. */
    bool is_exceeded = base ? 100 * growth / (double)base > limit->percent : growth > 0;
    verdict.is_within_floor = is_exceeded && limit->percent >= 0 && growth <= (double)limit->floor;
    verdict.outcome = is_exceeded && !verdict.is_within_floor ? OUTCOME_EXCEEDED : OUTCOME_PASSED;
    verdict.doubt = doubt_of(limit, diff);
    return verdict;
}

const struct verdict *comparisons_failure(const struct comparison *comparisons, size_t count)
{
    const struct verdict *worst = NULL;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < comparisons[i].verdict_count; j++) {
            const struct verdict *verdict = &comparisons[i].verdicts[j];
            if (verdict->outcome > (worst ? worst->outcome : OUTCOME_PASSED))
                worst = verdict;
        }
    }
    return worst;
}
