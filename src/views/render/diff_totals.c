#include "views/render/diff_totals.h"

#include "views/render/costs.h"

/* A cause is shown if it moved by this share of what all causes moved. */
static const double NOTABLE_SHARE = 0.02;

struct total {
    bool is_stall;
    int index; /* an enum stall or an enum metric */
};

struct view {
    const struct comparison *comparisons;
    size_t count;
    const char *const *names;
    struct total rows[METRIC_COUNT + STALL_COUNT];
    size_t row_count;
};

static struct cell value_of(const struct diff_side *side, struct total total)
{
    const struct costs *costs = &side->cpu->totals;
    if (total.is_stall)
        return cell_if(cost_is_modelled(side->run->modelled, METRIC_COUNT + total.index),
                       cell_count(costs->stalls[total.index]));
    return cell_if(metric_set_has(side->run->modelled, total.index),
                   cell_metric(total.index, costs->metrics[total.index]));
}

static void lay_out(struct layout *layout, const struct view *view, struct total total)
{
    layout_show(layout, "", COLUMN_TEXT,
                cell_text(total.is_stall ? stall_phrase(total.index) : metric_name(total.index)));
    struct cell base = value_of(&view->comparisons[0].diff->sides[SIDE_BASE], total);
    layout_show(layout, view->names[0], COLUMN_COUNT, base);
    for (size_t i = 0; i < view->count; i++) {
        struct cell next = value_of(&view->comparisons[i].diff->sides[SIDE_NEW], total);
        layout_show(layout, view->names[i + 1], COLUMN_COUNT, next);
        bool has_change = base.has_value && next.has_value && !view->comparisons[i].diff->failure;
        layout_show(layout, "change", COLUMN_RATIO,
                    cell_if(has_change, cell_number(ratio(base.count, next.count))));
    }
}

static void fill(void *context, size_t row, struct cell *cells)
{
    const struct view *view = context;
    lay_out(&(struct layout){.cells = cells}, view, view->rows[row]);
}

static void add_causes(struct view *view, metric_set modelled)
{
    uint64_t moved[STALL_COUNT] = {0};
    double all_moved = 0;
    for (size_t i = 0; i < view->count; i++) {
        const struct diff_side *sides = view->comparisons[i].diff->sides;
        for (enum stall stall = 0; stall < STALL_COUNT; stall++) {
            if (stall == STALL_KERNEL && !metric_set_has(modelled, METRIC_KERNEL_CYCLES))
                continue;
            uint64_t by = distance(sides[SIDE_BASE].cpu->totals.stalls[stall],
                                   sides[SIDE_NEW].cpu->totals.stalls[stall]);
            moved[stall] += by;
            all_moved += (double)by;
        }
    }
    enum stall ranked[STALL_COUNT];
    size_t count = rank_stalls(moved, ranked);
    for (size_t i = 0; i < count && (double)moved[ranked[i]] >= NOTABLE_SHARE * all_moved; i++)
        view->rows[view->row_count++] = (struct total){.is_stall = true, .index = ranked[i]};
}

static void add_metric(struct view *view, enum metric metric)
{
    view->rows[view->row_count++] = (struct total){.index = metric};
}

static bool has_coherence_moved(const struct view *view)
{
    for (size_t i = 0; i < view->count; i++) {
        const struct profile_cpu *base = view->comparisons[i].diff->sides[SIDE_BASE].cpu;
        const struct profile_cpu *next = view->comparisons[i].diff->sides[SIDE_NEW].cpu;
        if ((double)distance(coherence_cycles(base), coherence_cycles(next)) >
            NOTABLE_COHERENCE * (double)base->totals.metrics[METRIC_CYCLES])
            return true;
    }
    return false;
}

static void choose_rows(struct view *view)
{
    metric_set modelled = ALL_METRICS;
    bool leads_with_time = false, has_waits = false, has_spins = false;
    for (size_t i = 0; i < view->count; i++) {
        const struct diff *diff = view->comparisons[i].diff;
        modelled &= diff->modelled;
        leads_with_time |= diff->lead == METRIC_TIME;
        for (const struct diff_side *side = diff->sides; side < diff->sides + SIDE_COUNT; side++) {
            has_waits |= side->run->waited || side->run->is_concurrent;
            has_spins |= side->cpu->totals.metrics[METRIC_SPIN_CYCLES] != 0;
        }
    }
    if (!metric_set_has(modelled, METRIC_USER_CYCLES)) {
        for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
            if (metric_set_has(modelled, metric))
                add_metric(view, metric);
        return;
    }
    if (leads_with_time && metric_set_has(modelled, METRIC_TIME))
        add_metric(view, METRIC_TIME);
    add_metric(view, metric_set_has(modelled, METRIC_CYCLES) ? METRIC_CYCLES : METRIC_USER_CYCLES);
    if (has_spins && metric_set_has(modelled, METRIC_SPIN_CYCLES))
        add_metric(view, METRIC_SPIN_CYCLES);
    if (has_waits && metric_set_has(modelled, METRIC_ELAPSED))
        add_metric(view, METRIC_ELAPSED);
    add_metric(view, METRIC_INSTRUCTIONS);
    if (metric_set_has(modelled, METRIC_COHERENCE_MISSES) && has_coherence_moved(view))
        add_metric(view, METRIC_COHERENCE_MISSES);
    add_causes(view, modelled);
}

void render_diff_totals(const struct output *output, const struct comparison *comparisons,
                        size_t count, const char *const *names)
{
    struct view view = {.comparisons = comparisons, .count = count, .names = names};
    choose_rows(&view);
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(struct column));
    lay_out(&(struct layout){.columns = columns}, &view, view.rows[0]);
    struct table table = {
        .columns = (const struct column *)columns->data,
        .column_count = columns->len,
        .row_count = view.row_count,
        .fill = fill,
        .context = &view,
        .is_indented = true,
    };
    struct output whole = *output;
    whole.top = OUTPUT_ALL_ROWS;
    table_print(&table, &whole, NULL);
}
