#include "views/render/summary.h"

#include "profile/why_tables.h"
#include "views/render/costs.h"
#include "views/render/report.h"
#include "views/render/text.h"
#include "views/render/units.h"

enum {
    TOP_FUNCTIONS = 5,
};

static void print_figure(const struct output *output, const char *name, struct figure figure)
{
    output_line(output, STYLE_PLAIN, "  %-27s%17s", name, figure.text);
}

static void print_counts(const struct output *output, const struct report *report)
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if (metric_set_has(report->run->modelled, metric))
            print_figure(output, metric_name(metric),
                         units_exact(report->cpu->totals.metrics[metric]));
}

static void print_known(const struct output *output, const struct report *report, const char *name,
                        enum metric metric)
{
    if (metric_set_has(report->run->modelled, metric))
        print_figure(output, name, units_exact(report->cpu->totals.metrics[metric]));
}

static void print_times(const struct output *output, const struct report *report)
{
    const struct profile_cpu *cpu = report->cpu;
    const struct profile_run *run = report->run;
    g_autofree char *time = g_strdup_printf("estimated time at %g GHz", cpu->clock_ghz);
    print_figure(
        output, time,
        units_seconds((double)cpu->totals.metrics[METRIC_CYCLES] / (cpu->clock_ghz * 1e9)));
    if ((run->waited || run->is_concurrent) && metric_set_has(run->modelled, METRIC_ELAPSED))
        print_figure(output, run->is_concurrent ? "elapsed" : "elapsed, with sleeps",
                     units_time(cpu->totals.metrics[METRIC_ELAPSED]));
    else if (run->waited)
        print_figure(output, "sleeps, in all threads", units_time(run->waited));
}

static void print_estimates(const struct output *output, const struct report *report)
{
    const struct profile_cpu *cpu = report->cpu;
    print_known(output, report, "instructions", METRIC_INSTRUCTIONS);
    print_known(output, report, "cycles", METRIC_CYCLES);
    if (report->sampling.windows)
        print_figure(output, "  give or take (95%)", units_exact(report->sampling.margin));
    if (cpu->totals.metrics[METRIC_CYCLES] == 0)
        return;
    if (metric_set_has(report->run->modelled, METRIC_KERNEL_CYCLES)) {
        print_known(output, report, "  user", METRIC_USER_CYCLES);
        if (cpu->totals.metrics[METRIC_SPIN_CYCLES])
            print_known(output, report, "    spinning", METRIC_SPIN_CYCLES);
        print_known(output, report, "  kernel", METRIC_KERNEL_CYCLES);
    }
    print_known(output, report, "mispredicts", METRIC_MISPREDICTS);
    print_known(output, report, "L1D misses", METRIC_L1D_MISSES);
    print_known(output, report, "last-level cache misses", METRIC_LLC_MISSES);
    if (cpu->totals.metrics[METRIC_COHERENCE_MISSES])
        print_known(output, report, "coherence misses", METRIC_COHERENCE_MISSES);
    print_known(output, report, "page faults", METRIC_PAGE_FAULTS);
    double ipc = instructions_per_cycle(&cpu->totals);
    print_figure(output, "IPC", units_number(ipc));
    print_figure(output, "MIPS", units_rounded(ipc * cpu->clock_ghz * 1e3));
    print_times(output, report);
}

struct causes {
    const struct costs *totals;
    enum stall ranked[STALL_COUNT];
};

static void fill_cause(void *context, size_t row, struct cell *cells)
{
    const struct causes *causes = context;
    uint64_t cycles = causes->totals->stalls[causes->ranked[row]];
    cells[0] = cell_count(cycles);
    cells[1] = cell_number((double)cycles / (double)causes->totals->metrics[METRIC_CYCLES]);
    cells[2] = cell_text(stall_phrase(causes->ranked[row]));
}

static void print_causes(const struct output *output, const struct costs *totals)
{
    static const struct column columns[] = {
        {.title = "cycles", .kind = COLUMN_COUNT},
        {.title = "share", .kind = COLUMN_SHARE},
        {.title = "cause", .kind = COLUMN_TEXT},
    };
    struct causes causes = {.totals = totals};
    struct table table = {
        .columns = columns,
        .column_count = G_N_ELEMENTS(columns),
        .row_count = rank_stalls(totals->stalls, causes.ranked),
        .fill = fill_cause,
        .context = &causes,
        .is_indented = true,
    };
    table_print(&table, output, NULL);
}

static void print_sharing(const struct output *output, const struct profile_cpu *cpu)
{
    double share = (double)coherence_cycles(cpu) / (double)cpu->totals.metrics[METRIC_CYCLES];
    if (share >= NOTABLE_COHERENCE)
        output_line(output, STYLE_PLAIN,
                    "  %s of the cycles go to cache lines that threads fight over; `takt why` "
                    "names them",
                    units_share(share).text);
}

static void print_next(const struct output *output, const struct profile *profile, const char *path,
                       bool has_values)
{
    g_autofree char *quoted = text_command((const char *const[]){path, NULL});
    bool has_cycles = metric_set_has(profile_run(profile)->modelled, METRIC_CYCLES);
    output_line(output, STYLE_FAINT, "next: takt report, annotate%s%s%s%s%s",
                has_cycles ? ", why" : "", timeline_steps_exist(profile) ? ", why --timeline" : "",
                has_values ? ", values" : "", *path ? ", each with " : "", *path ? quoted : "");
}

bool render_summary(FILE *file, struct profile *profile, const char *path, bool has_values,
                    struct error *error)
{
    struct report *report = report_new(profile, REPORT_BY_FUNCTION, error);
    if (!report)
        return false;
    struct output output = output_to(file);
    output_gap(&output);
    render_headline(&output, report);
    if (report->lead == METRIC_CYCLES)
        print_estimates(&output, report);
    else
        print_counts(&output, report);
    if (report->cpu->totals.metrics[METRIC_CYCLES] > 0) {
        output_gap(&output);
        print_causes(&output, &report->cpu->totals);
        print_sharing(&output, report->cpu);
    }
    if (report->row_count > 0) {
        output_gap(&output);
        render_top_rows(&output, report, TOP_FUNCTIONS);
    }
    output_gap(&output);
    render_accuracy(&output, report->cpu);
    render_caveats(&output, report);
    if (path)
        print_next(&output, profile, path, has_values);
    report_free(report);
    return true;
}
