#include "views/render/diff.h"

#include "symbols/names.h"
#include "views/analysis/report.h"
#include "views/render/costs.h"
#include "views/render/diff_gate.h"
#include "views/render/diff_totals.h"
#include "views/render/kernel.h"
#include "views/render/report.h"
#include "views/render/units.h"

#include <string.h>

enum {
    TOP_FUNCTIONS = 10,
    TOP_FUNCTIONS_OF_SEVERAL = 5,
};

/* "18.2% less time", "3.10 times as much time", or "12 ns more time (under 0.1%)". */
static char *describe_time_change(const char *time, uint64_t base, uint64_t next)
{
    const char *direction = next < base ? "less" : "more";
    double factor = ratio(base, next);
    if (base == next)
        return g_strdup_printf("the same %s", time);
    if (factor >= 2)
        return g_strdup_printf("%.2f times as much %s", factor, time);
    if (fabs(factor - 1) >= 0.0005)
        return g_strdup_printf("%.1f%% %s %s", 100 * fabs(factor - 1), direction, time);
    return g_strdup_printf("%s %s %s%s", units_time(distance(base, next)).text, direction, time,
                           base ? " (under 0.1%)" : "");
}

/* "18.2% fewer cycles", "3.10 times as many cycles", or "12 more cycles (under 0.1%)". */
static char *describe_change(enum metric metric, uint64_t base, uint64_t next)
{
    if (metric == METRIC_TIME)
        return describe_time_change("time", base, next);
    const char *unit = metric == METRIC_USER_CYCLES ? "user cycles" : metric_name(metric);
    const char *direction = next < base ? "fewer" : "more";
    double factor = ratio(base, next);
    if (base == next)
        return g_strdup_printf("the same number of %s", unit);
    if (factor >= 2)
        return g_strdup_printf("%.2f times as many %s", factor, unit);
    if (fabs(factor - 1) >= 0.0005)
        return g_strdup_printf("%.1f%% %s %s", 100 * fabs(factor - 1), direction, unit);
    return g_strdup_printf("%s %s %s%s", units_exact(distance(base, next)).text, direction, unit,
                           base ? " (under 0.1%)" : "");
}

/* ", but 44.0% less elapsed time". */
static char *describe_elapsed(const struct diff *diff)
{
    const uint64_t *base = diff->sides[SIDE_BASE].cpu->totals.metrics;
    const uint64_t *next = diff->sides[SIDE_NEW].cpu->totals.metrics;
    g_autofree char *change =
        describe_time_change("elapsed time", base[METRIC_ELAPSED], next[METRIC_ELAPSED]);
    bool agrees =
        (next[METRIC_ELAPSED] > base[METRIC_ELAPSED]) == (next[diff->lead] > base[diff->lead]);
    return g_strdup_printf(", %s %s", agrees ? "and" : "but", change);
}

/* ", but sleeps or waits 50.0 ms longer", where that is enough to change the answer. */
static char *describe_waits(const struct diff *diff)
{
    if (metric_set_has(diff->modelled, METRIC_ELAPSED) &&
        (diff->sides[SIDE_BASE].run->is_concurrent || diff->sides[SIDE_NEW].run->is_concurrent))
        return describe_elapsed(diff);
    double time = (double)diff->sides[SIDE_BASE].cpu->totals.metrics[METRIC_TIME];
    if (!diff->waited_more || (double)diff->waited_more < 0.001 * time)
        return g_strdup("");
    return g_strdup_printf(", but sleeps or waits %s longer", units_time(diff->waited_more).text);
}

static void print_answer(const struct output *output, const struct diff *diff, const char *name)
{
    if (diff->failure) {
        bool is_one_of_several = strcmp(name, "new") != 0;
        output_line(output, STYLE_BAD, "%s%s%s, so there is no verdict (but see the warnings)",
                    is_one_of_several ? name : "", is_one_of_several ? ": " : "", diff->failure);
        return;
    }
    const struct profile_cpu *base = diff->sides[SIDE_BASE].cpu;
    const struct profile_cpu *next = diff->sides[SIDE_NEW].cpu;
    g_autofree char *change = describe_change(diff->lead, base->totals.metrics[diff->lead],
                                              next->totals.metrics[diff->lead]);
    g_autofree char *changed = g_strconcat(base->name, " with ", NULL);
    g_autofree char *contrast =
        strcmp(base->name, next->name) != 0 && !g_str_has_prefix(next->name, changed)
            ? g_strdup_printf(", against base on %s", base->name)
            : g_strdup("");
    g_autofree char *waits = describe_waits(diff);
    output_line(output, STYLE_STRONG, "%s %s %s on %s%s%s%s", name,
                diff->lead == METRIC_INSTRUCTIONS ? "executes" : "takes", change, next->name,
                contrast, waits,
                diff->obstacle || diff_is_mixed(diff) ? " (but see the warnings)" : "");
    if (!diff_has_interval(diff, diff->lead))
        return;
    struct interval interval = diff_interval(diff, diff->lead);
    output_line(output, STYLE_PLAIN, "  sampled: from %+.2f%% to %+.2f%%, with 95%% confidence",
                100 * (interval.low - 1), 100 * (interval.high - 1));
}

static void print_label(const struct output *output, const struct diff_side *side, const char *name,
                        size_t name_width)
{
    g_autofree char *line =
        g_strdup_printf("  %s:%*s %s", name, (int)(name_width - strlen(name)), "", side->label);
    output_short_line(output, STYLE_PLAIN, line);
}

struct view {
    const struct diff *diff;
    GString *name, *origin;
};

static bool has_cold_part(const struct match *match)
{
    for (enum side side = SIDE_BASE; side < SIDE_COUNT; side++) {
        for (unsigned i = 0; match->parts[side] && i < match->parts[side]->len; i++) {
            const struct profile_function *part = match->parts[side]->pdata[i];
            if (part->symbol && name_is_cold_part(part->symbol))
                return true;
        }
    }
    return false;
}

static void fill_function(void *context, size_t row, struct cell *cells)
{
    const struct view *view = context;
    const struct match *match = &view->diff->functions[row];
    uint64_t base = match->costs[SIDE_BASE].metrics[view->diff->lead];
    uint64_t next = match->costs[SIDE_NEW].metrics[view->diff->lead];
    cells[0] = cell_metric(view->diff->lead, difference(base, next));
    cells[1] = cell_if(match->rows[SIDE_BASE] != NULL, cell_metric(view->diff->lead, base));
    cells[2] = cell_if(match->rows[SIDE_NEW] != NULL, cell_metric(view->diff->lead, next));
    cells[3] = cell_text(change_cause_phrase(match->cause));
    /* A report lists that part by itself, so the two would seem to disagree. */
    g_string_printf(view->name, "%s%s", match->name, has_cold_part(match) ? " (with .cold)" : "");
    cells[4] = cell_text(view->name->str);
    cells[5] = cell_text(brief_origin(match_row(match), view->origin));
}

static void print_functions(const struct output *output, const struct diff *diff, const char *name,
                            size_t default_top)
{
    const struct column columns[] = {
        {.title = metric_name(diff->lead), .kind = COLUMN_DIFFERENCE},
        {.title = "base", .kind = COLUMN_COUNT},
        {.title = name, .kind = COLUMN_COUNT},
        {.title = "cause", .kind = COLUMN_TEXT},
        {.title = "function", .kind = COLUMN_NAME},
        {.title = "where", .kind = COLUMN_NAME},
    };
    g_autoptr(GString) origin = g_string_new(NULL);
    g_autoptr(GString) function = g_string_new(NULL);
    struct view view = {.diff = diff, .name = function, .origin = origin};
    struct table table = {
        .columns = columns,
        .column_count = G_N_ELEMENTS(columns),
        .row_count = diff->moved_count,
        .fill = fill_function,
        .context = &view,
        .default_top = default_top,
        .is_indented = true,
    };
    if (diff->moved_count > 0) {
        output_gap(output);
        table_print(&table, output, NULL);
    }
}

char *describe_verdict(const struct verdict *verdict)
{
    const struct limit *limit = verdict->limit;
    if (verdict->outcome == OUTCOME_UNJUDGED)
        return g_strdup_printf("the limit %s cannot be judged: %s", limit->text,
                               verdict->reason.message);
    uint64_t base = verdict->values[SIDE_BASE];
    uint64_t next = verdict->values[SIDE_NEW];
    g_autofree char *change =
        base ? g_strdup_printf(" (%+.2f%%)", 100 * (ratio(base, next) - 1)) : g_strdup("");
    static const char *const doubts[] = {
        [DOUBT_NONE] = "",
        [DOUBT_STRADDLED] = ", but it lies within the confidence interval; run without --sample",
        [DOUBT_NO_INTERVAL] = ", by sampled figures that have no interval",
    };
    g_autofree char *excuse =
        verdict->is_within_floor
            ? g_strdup_printf(", within the floor of %s", units_exact(limit->floor).text)
            : g_strdup("");
    const char *unit = metric_is_time(limit->metric) ? " ns" : "";
    return g_strdup_printf("the limit %s is %s: from %s to %s%s%s%s%s%s", limit->text,
                           verdict->outcome == OUTCOME_PASSED ? "kept" : "exceeded",
                           units_exact(base).text, units_exact(next).text, unit, change,
                           limit->function && !verdict->is_region ? ", without its callees" : "",
                           excuse, doubts[verdict->doubt]);
}

/* `prefix` says which comparison is meant, where there are several. */
static void print_doubts(const struct output *output, const struct comparison *comparison,
                         const char *prefix)
{
    const struct diff *diff = comparison->diff;
    g_autofree char *selection = describe_selection(diff->sides[SIDE_NEW].run);
    g_autofree char *causes = diff->failure ? NULL : describe_causes(diff);
    if (causes || selection || diff->warnings[0] || comparison->verdict_count > 0)
        output_gap(output);
    if (causes)
        output_line(output, STYLE_PLAIN, "%s%s", prefix, causes);
    if (selection)
        output_line(output, STYLE_PLAIN, "note: %sthe totals cover only %s", prefix, selection);
    for (const char *const *warning = diff->warnings; *warning; warning++)
        output_line(output, STYLE_WARNING, "warning: %s%s", prefix, *warning);
    for (size_t i = 0; i < comparison->verdict_count; i++) {
        const struct verdict *verdict = &comparison->verdicts[i];
        bool is_in_summary = verdict->outcome == OUTCOME_PASSED && verdict->doubt == DOUBT_NONE;
        if (output->format == FORMAT_MARKDOWN && is_in_summary)
            continue;
        g_autofree char *sentence = describe_verdict(verdict);
        output_line(output, verdict->outcome == OUTCOME_PASSED ? STYLE_GOOD : STYLE_BAD, "%s%s",
                    prefix, sentence);
    }
}

/* "base" and "new"; or with more, "base", "new 1", "new 2" and so on. */
static char **name_sides(size_t comparisons)
{
    char **names = g_new0(char *, comparisons + 2);
    names[0] = g_strdup("base");
    for (size_t i = 1; i <= comparisons; i++)
        names[i] = comparisons == 1 ? g_strdup("new") : g_strdup_printf("new %zu", i);
    return names;
}

/* A line for each CPU. Variants of the base's CPU have no score that its line does not give. */
static void print_accuracy(const struct output *output, const struct comparison *comparisons,
                           size_t count)
{
    g_autoptr(GHashTable) printed = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < count; i++) {
        const struct diff *diff = comparisons[i].diff;
        if (diff->failure || !metric_set_has(diff->modelled, METRIC_CYCLES))
            continue;
        for (int side = SIDE_BASE; side <= (diff->is_across_cpus ? SIDE_NEW : SIDE_BASE); side++) {
            const struct profile_cpu *cpu = diff->sides[side].cpu;
            if (!cpu->accuracy || !g_hash_table_add(printed, (char *)cpu->name))
                continue;
            if (g_hash_table_size(printed) == 1)
                output_gap(output);
            render_accuracy(output, cpu);
        }
    }
}

void render_diff_text(const struct output *output, const struct comparison *comparisons,
                      size_t count)
{
    g_auto(GStrv) names = name_sides(count);
    if (output->format == FORMAT_MARKDOWN)
        render_gate_summary(output, comparisons, count, (const char *const *)names + 1);
    for (size_t i = 0; i < count; i++)
        print_answer(output, comparisons[i].diff, names[i + 1]);

    size_t name_width = MAX(strlen(names[0]), strlen(names[count]));
    print_label(output, &comparisons[0].diff->sides[SIDE_BASE], names[0], name_width);
    for (size_t i = 0; i < count; i++)
        print_label(output, &comparisons[i].diff->sides[SIDE_NEW], names[i + 1], name_width);

    output_gap(output);
    render_diff_totals(output, comparisons, count, (const char *const *)names);
    for (size_t i = 0; i < count; i++)
        render_diff_regions(output, comparisons[i].diff, names[i + 1]);
    for (size_t i = 0; i < count; i++)
        render_kernel_changes(output, comparisons[i].diff, names[i + 1]);
    for (size_t i = 0; i < count; i++)
        print_functions(output, comparisons[i].diff, names[i + 1],
                        count == 1 ? TOP_FUNCTIONS : TOP_FUNCTIONS_OF_SEVERAL);
    print_accuracy(output, comparisons, count);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *prefix = count == 1 ? g_strdup("") : g_strconcat(names[i + 1], ": ", NULL);
        print_doubts(output, &comparisons[i], prefix);
    }
}
