/* Chrome's Trace Event format, as Perfetto and chrome://tracing read it. */
#include "views/export/source.h"

#include "views/render/costs.h"
#include "views/render/text.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    SCHEMA_VERSION = 1,
};

struct tracer {
    FILE *out;
    struct export_source *source;
    const struct profile_rows *threads;
    GPtrArray *names; /* by function, as JSON */
    double per_nanosecond;
    const char *separator;
};

static char *quoted(const char *text)
{
    g_autofree char *printable = text_printable(text);
    json_t *string = json_text(printable);
    char *json = json_dumps(string, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    json_decref(string);
    return json;
}

/* Numbers start at 1, as viewers take 0 for the kernel's idle task. */
static void open_event(struct tracer *tracer, char phase, size_t thread)
{
    fprintf(tracer->out, "%s{\"ph\":\"%c\",\"pid\":%u,\"tid\":%zu", tracer->separator, phase,
            tracer->threads->rows[thread].process + 1, thread + 1);
    tracer->separator = ",\n";
}

static void put_label(struct tracer *tracer, size_t thread, const char *kind, const char *label)
{
    char *json = quoted(label);
    open_event(tracer, 'M', thread);
    fprintf(tracer->out, ",\"name\":\"%s\",\"args\":{\"name\":%s}}", kind, json);
    free(json);
}

/* Viewers show these labels, but hide the notes. */
static void put_labels(struct tracer *tracer, bool is_timeline)
{
    const struct export_source *source = tracer->source;
    g_autofree char *command = text_command(source->run->command);
    g_autofree char *process =
        g_strconcat(source->run->complete ? "" : "[incomplete] ", command, NULL);
    for (size_t i = 0; i < tracer->threads->count; i++) {
        const char *name = tracer->threads->rows[i].name;
        g_autofree char *thread = is_timeline
                                      ? g_strdup(name)
                                      : g_strdup_printf("%s (total %s, not in order of time)", name,
                                                        metric_name(source->lead));
        put_label(tracer, i, "process_name", process);
        put_label(tracer, i, "thread_name", thread);
    }
}

static void put_microseconds(const struct tracer *tracer, const char *key, uint64_t nanoseconds)
{
    fprintf(tracer->out, ",\"%s\":%" PRIu64 ".%03" PRIu64, key, nanoseconds / 1000,
            nanoseconds % 1000);
}

/* Rounding both ends, and not the length, keeps a callee inside its caller. */
static void put_span(struct tracer *tracer, const struct call_span *span, const char *name)
{
    uint64_t start = (uint64_t)((double)span->start / tracer->per_nanosecond);
    uint64_t end = (uint64_t)((double)span->end / tracer->per_nanosecond);
    open_event(tracer, 'X', span->thread);
    put_microseconds(tracer, "ts", start);
    put_microseconds(tracer, "dur", end - start);
    fprintf(tracer->out, ",\"name\":%s,\"args\":{\"%s\":%" PRIu64 "}}", name,
            metric_name(tracer->source->lead), span->end - span->start);
}

static void put_timeline(struct tracer *tracer)
{
    const struct call_tree *tree = tracer->source->tree;
    for (size_t i = 0; i < tree->span_count; i++)
        put_span(tracer, &tree->spans[i], tracer->names->pdata[tree->spans[i].function]);
}

/* Lays the tree out as a flame graph. */
static void put_totals(struct tracer *tracer)
{
    const struct call_tree *tree = tracer->source->tree;
    g_autofree uint64_t *next_root = g_new0(uint64_t, tracer->threads->count);
    g_autofree uint64_t *next_callee = g_new0(uint64_t, tree->node_count);
    for (size_t i = 0; i < tree->node_count; i++) {
        const struct call_node *node = &tree->nodes[i];
        uint64_t *next =
            node->parent == CALL_NONE ? &next_root[node->thread] : &next_callee[node->parent];
        struct call_span span = {.thread = node->thread, .start = *next};
        span.end = *next += export_lead(tracer->source, node->inclusive);
        next_callee[i] = span.start;
        if (span.end == span.start)
            continue;
        if (node->is_cut)
            put_span(tracer, &span, "\"" CUT_FRAME "\"");
        put_span(tracer, &span, tracer->names->pdata[node->function]);
    }
}

static json_t *json_lines(const GPtrArray *lines)
{
    json_t *array = json_array();
    for (guint i = 0; i < lines->len; i++)
        json_array_append_new(array, json_text(lines->pdata[i]));
    return array;
}

static json_t *facts_of(const struct tracer *tracer, bool is_timeline)
{
    const struct export_source *source = tracer->source;
    json_t *facts =
        json_pack("{ss ss sf sI so so}", "layout", is_timeline ? "timeline" : "totals", "unit",
                  metric_name(source->lead), "per_nanosecond", tracer->per_nanosecond,
                  "shortest_call", (json_int_t)(is_timeline ? source->tree->shortest_span : 0),
                  "totals", json_metrics(&source->cpu->totals, source->run->modelled), "notes",
                  json_lines(source->notes));
    json_object_update_new(facts, json_run(source->run, source->cpu));
    json_object_set_new(facts, "warnings", json_lines(source->warnings));
    return facts;
}

static void warn_of_gaps(struct export_source *source, bool is_timeline)
{
    if (!is_timeline) {
        export_warn(source, "no calls were timed, so the trace shows total %s, not a timeline",
                    metric_name(source->lead));
        export_warn_if_capped(source);
    } else if (source->tree->shortest_span) {
        export_warn(source,
                    "the trace is capped: it leaves out calls of under %" PRIu64 " cycles; "
                    "`takt run --function` gives a closer look",
                    source->tree->shortest_span);
    }
}

bool export_trace(FILE *out, struct export_source *source, struct error *error)
{
    struct profile_rows *threads = profile_read_rows(source->profile, 0, PROFILE_BY_THREAD, error);
    if (!threads)
        return false;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(free);
    for (size_t i = 0; i < source->functions->count; i++)
        g_ptr_array_add(names, quoted(source->functions->rows[i].name));
    bool has_cycles = source->lead == METRIC_CYCLES;
    bool is_timeline = has_cycles && source->tree->span_count > 0;
    double rate = has_cycles && source->cpu->clock_ghz > 0 ? source->cpu->clock_ghz : 1;
    struct tracer tracer = {out, source, threads, names, rate, ""};

    warn_of_gaps(source, is_timeline);
    json_print_open(out,
                    json_pack("{si ss so}", "schema_version", SCHEMA_VERSION, "displayTimeUnit",
                              "ns", "otherData", facts_of(&tracer, is_timeline)),
                    0);
    fputs(",\n  \"traceEvents\": [\n", out);
    put_labels(&tracer, is_timeline);
    if (is_timeline)
        put_timeline(&tracer);
    else
        put_totals(&tracer);
    fputs("\n  ]\n}\n", out);
    profile_rows_free(threads);
    return true;
}
