/* The page's sentences are taken from the terminal's text, so that the two cannot disagree. */
#include "views/export/html_parts.h"

#include "views/export/html_page.h"
#include "views/render/diff.h"
#include "views/render/report.h"
#include "views/render/text.h"
#include "views/render/units.h"

#include <stdlib.h>
#include <string.h>

/* The answer is the first line. */
static void print_summary(const struct output *output, const struct html_subject *subject)
{
    if (subject->diff) {
        render_diff_text(output, &(struct comparison){.diff = subject->diff}, 1);
        return;
    }
    const struct profile_run *run = profile_run(subject->sides[0].profile);
    g_autofree char *times = describe_concurrency(run, run->cpus);
    output_line(output, STYLE_STRONG, "%s %s on %s%s%s",
                units_count(run->cpus->totals.metrics[subject->lead]).text,
                metric_name(subject->lead), run->cpus->name, times ? ": " : "", times ? times : "");
    render_accuracy(output, run->cpus);
    render_caveats(output, &(struct report){.run = run, .cpu = run->cpus, .lead = subject->lead});
}

static json_t *lines_after(const char *prefix, char **lines)
{
    json_t *found = json_array();
    for (; *lines; lines++)
        if (g_str_has_prefix(*lines, prefix))
            json_array_append_new(found, html_text(*lines + strlen(prefix)));
    return found;
}

/* Each is [stall, name, cycles]. */
static json_t *list_details(const struct profile_cpu *cpu)
{
    json_t *list = json_array();
    for (size_t i = 0; i < cpu->detail_count; i++) {
        const struct stall_detail *detail = &cpu->details[i];
        json_array_append_new(list, json_pack("[soI]", stall_name(detail->stall),
                                              html_text(detail->name), (json_int_t)detail->cycles));
    }
    return list;
}

static json_t *describe_side(const struct profile_run *run, metric_set modelled)
{
    const struct profile_cpu *cpu = run->cpus;
    double seconds = (double)cpu->totals.metrics[METRIC_CYCLES] / (cpu->clock_ghz * 1e9);
    g_autofree char *command = text_command(run->command);
    g_autofree char *tracer = run->qemu_version ? g_strconcat("QEMU ", run->qemu_version, NULL)
                                                : g_strconcat(run->tracer, " tracer", NULL);
    g_autofree char *provenance =
        g_strdup_printf("takt %s · %s engine, model %u · %s (%s) at %g GHz · %s · LLVM %s",
                        run->takt_version, run->engine, run->model_version, cpu->name, run->arch,
                        cpu->clock_ghz, tracer, run->llvm_version ? run->llvm_version : "unknown");
    return json_pack("{so so ss so so}", "command", html_text(command), "provenance",
                     html_text(provenance), "time", units_seconds(seconds).text, "costs",
                     html_costs(&cpu->totals, modelled), "details", list_details(cpu));
}

bool html_add_summary(json_t *data, const struct html_subject *subject, struct error *error)
{
    char *text = NULL;
    size_t size = 0;
    struct output output = {.file = open_memstream(&text, &size), .format = FORMAT_TEXT};
    if (!output.file)
        return error_set(error, "out of memory");
    print_summary(&output, subject);
    fclose(output.file);
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    free(text);
    json_object_set_new(data, "answer", html_text(lines[0]));
    /* The page's figures are in cycles, which must not contradict an answer in another metric. */
    const struct diff *diff = subject->diff;
    json_object_set_new(data, "has_verdict",
                        json_boolean(diff && !diff->failure && diff->lead == subject->lead));
    json_object_set_new(data, "warnings", lines_after("warning: ", lines));
    json_object_set_new(data, "notes", lines_after("note: ", lines));

    json_t *sides = json_array();
    bool has_more_cpus = false;
    for (size_t side = 0; side < subject->side_count; side++) {
        const struct profile_run *run = profile_run(subject->sides[side].profile);
        json_array_append_new(sides, describe_side(run, subject->modelled));
        has_more_cpus |= run->cpu_count > 1;
    }
    json_object_set_new(data, "sides", sides);
    if (has_more_cpus)
        html_omit(data, "The estimates for a profile's other CPUs.");
    return true;
}
