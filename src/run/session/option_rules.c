#include "run/session/option_rules.h"

struct option_rule {
    const char *subject;
    bool is_given, is_allowed;
    const char *refusal, *advice; /* the first follows the subject; the second may be NULL */
};

bool option_rules_check(const struct estimate_options *options, const struct trace_source *source,
                        struct error *error)
{
    static const char no_program[] = "needs a program to run, and --trace runs none",
                      no_engine[] = "leave out --engine";
    const unsigned can = source->capabilities;
    const bool values = options->source.keeps_values, timeline = options->timeline_count,
               is_fast = options->engine == ENGINE_FAST,
               selects = !selection_is_all(&options->selection),
               skips = options->fast.samples || options->fast.skips_outside;
    const char *skipping = options->fast.samples ? "--sample" : "--no-warming";
    g_autofree char *engine = g_strdup_printf("the %s engine", engine_names[options->engine]);
    const struct option_rule rules[] = {
        {"--values", values, can & SOURCE_VALUES, no_program, NULL},
        {"--hermetic", options->source.is_hermetic, can & SOURCE_HERMETIC, no_program, NULL},
        {"--cores", options->source.cores, can & SOURCE_LIVE, no_program, NULL},
        {"--save-trace", options->saved_trace, can & SOURCE_LIVE, no_program, NULL},
        {"--guest-cpu", options->source.guest_cpu, can & SOURCE_TRACED, no_program, NULL},
        {"--tracer", options->source.tracer, can & SOURCE_TRACED, no_program, NULL},
        {"--qemu", options->source.qemu, can & SOURCE_TRACED, no_program, NULL},
        {"the trace", selects, source->setting.program,
         "names no program, so none of its code can be selected",
         "give it the property `program`, or leave out the selection and use `takt report --by "
         "instruction`"},
        {engine, options->changes || options->what_if_count, is_fast,
         "does not use a CPU's parameters", no_engine},
        {engine, timeline, is_fast, "gives no timeline", no_engine},
        {skipping, skips, is_fast, "needs the fast engine", no_engine},
        {skipping, skips, !values, "cannot go with --values, which times everything", NULL},
        {skipping, skips, !timeline, "cannot go with --timeline, which times everything", NULL},
        {"--no-warming", options->fast.skips_outside, selects,
         "needs --function, a region or --only-main", NULL},
        {"--save-trace", options->saved_trace, !values,
         "cannot go with --values, as a trace holds no values", NULL},
        {"--max-distinct and --max-sequence", options->max_distinct || options->max_sequence,
         values, "need --values", NULL},
    };
    for (const struct option_rule *rule = rules; rule < rules + G_N_ELEMENTS(rules); rule++) {
        if (!rule->is_given || rule->is_allowed)
            continue;
        error_set_kind(error, ERROR_USAGE, "%s %s", rule->subject, rule->refusal);
        return rule->advice && error_advise(error, "%s", rule->advice);
    }
    return true;
}
