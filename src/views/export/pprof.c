/* pprof's profile.proto, gzipped. */
#include "views/export/code.h"
#include "views/export/pprof_tables.h"
#include "views/export/protobuf.h"
#include "views/export/shares.h"
#include "views/render/text.h"

#include <zlib.h>

/* Field numbers in profile.proto. */
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_COMMENT = 13,
    TYPE_NAME = 1,
    TYPE_UNIT = 2,
    SAMPLE_LOCATIONS = 1,
    SAMPLE_VALUES = 2,
    SAMPLE_LABEL = 3,
    LABEL_KEY = 1,
    LABEL_TEXT = 2,
    LABEL_NUMBER = 3,
};

enum {
    /* A stack with less than this part of the run gets only some of its function's lines. */
    EVEN_SHARE_FROM = 2000,
};

struct sampler {
    struct export_source *source;
    const struct export_code *code;
    struct pprof_tables *tables;
    GString *message;
    GString *sample, *list, *callers; /* scratch */
    uint64_t *call_sites;             /* by node, the location in its parent */
    uint64_t cut;                     /* the location of CUT_FRAME */

    /* What is being shared out. */
    enum metric metric;
    const struct call_node *node;
    GArray *lines; /* the locations of one function */
};

static uint64_t cost_of(struct call_cost cost, enum metric metric)
{
    return metric == METRIC_CYCLES ? cost.cycles : cost.instructions;
}

static void put_thread_label(struct sampler *sampler, unsigned field, uint64_t value)
{
    protobuf_number(sampler->list, LABEL_KEY, pprof_string(sampler->tables, "thread"));
    protobuf_number(sampler->list, field, value);
    protobuf_nest(sampler->sample, SAMPLE_LABEL, sampler->list);
}

static void put_sample(struct sampler *sampler, uint64_t location, uint64_t amount)
{
    GString *list = sampler->list;
    protobuf_varint(list, location);
    g_string_append_len(list, sampler->callers->str, (gssize)sampler->callers->len);
    protobuf_nest(sampler->sample, SAMPLE_LOCATIONS, list);
    for (enum metric metric = METRIC_INSTRUCTIONS; metric <= sampler->source->lead; metric++)
        protobuf_varint(list, metric == sampler->metric ? amount : 0);
    protobuf_nest(sampler->sample, SAMPLE_VALUES, list);
    if (!sampler->source->tree->is_flat) {
        /* pprof looks for a number or a range in numeric labels, and for a pattern in the others.
         */
        char thread[16];
        snprintf(thread, sizeof thread, "%u", sampler->node->thread);
        put_thread_label(sampler, LABEL_NUMBER, sampler->node->thread);
        put_thread_label(sampler, LABEL_TEXT, pprof_string(sampler->tables, thread));
    }
    protobuf_nest(sampler->message, PROFILE_SAMPLE, sampler->sample);
}

static void take_share(void *context, size_t line, uint64_t amount)
{
    struct sampler *sampler = context;
    put_sample(sampler, g_array_index(sampler->lines, uint64_t, line), amount);
}

static void list_callers(struct sampler *sampler, size_t leaf)
{
    const struct call_node *nodes = sampler->source->tree->nodes;
    g_string_truncate(sampler->callers, 0);
    for (size_t at = leaf; at != CALL_NONE; at = nodes[at].parent) {
        if (nodes[at].is_cut)
            protobuf_varint(sampler->callers, sampler->cut);
        if (nodes[at].parent != CALL_NONE)
            protobuf_varint(sampler->callers, sampler->call_sites[at]);
    }
}

static void deal_out(struct sampler *sampler, struct shares *shares, const GArray *nodes,
                     bool evenly)
{
    const struct export_source *source = sampler->source;
    uint64_t large = source->cpu->totals.metrics[sampler->metric] / EVEN_SHARE_FROM;
    for (guint i = 0; i < nodes->len; i++) {
        size_t index = g_array_index(nodes, size_t, i);
        const struct call_node *node = sampler->node = &source->tree->nodes[index];
        uint64_t amount = cost_of(node->self, sampler->metric);
        if (amount == 0 || (amount >= large) != evenly)
            continue;
        list_callers(sampler, index);
        uint64_t rest = evenly ? shares_take_evenly(shares, amount, take_share, sampler)
                               : shares_take_in_order(shares, amount, take_share, sampler);
        const struct profile_row *function = &source->functions->rows[node->function];
        if (rest)
            put_sample(sampler, pprof_location(sampler->tables, function, NULL), rest);
    }
}

/* `nodes` are the indexes of the function's. */
static void put_function(struct sampler *sampler, size_t function, const GArray *nodes)
{
    const GPtrArray *instructions = sampler->code->functions[function].instructions;
    g_autofree guint *line_of = g_new(guint, instructions->len);
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL); /* of locations, from 1 */
    g_array_set_size(sampler->lines, 0);
    for (guint i = 0; i < instructions->len; i++) {
        uint64_t location = pprof_location(
            sampler->tables, &sampler->source->functions->rows[function], instructions->pdata[i]);
        guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, GSIZE_TO_POINTER(location)));
        if (!number) {
            number = g_array_append_val(sampler->lines, location)->len;
            g_hash_table_insert(numbers, GSIZE_TO_POINTER(location), GUINT_TO_POINTER(number));
        }
        line_of[i] = number - 1;
    }
    for (enum metric metric = METRIC_INSTRUCTIONS; metric <= sampler->source->lead; metric++) {
        g_autofree uint64_t *left = g_new0(uint64_t, sampler->lines->len);
        struct shares shares = {.left = left, .count = sampler->lines->len};
        for (guint i = 0; i < instructions->len; i++) {
            const struct profile_row *row = instructions->pdata[i];
            left[line_of[i]] += row->costs.metrics[metric];
            shares.total += row->costs.metrics[metric];
        }
        sampler->metric = metric;
        deal_out(sampler, &shares, nodes, true);
        deal_out(sampler, &shares, nodes, false);
    }
}

static void put_samples(struct sampler *sampler)
{
    const struct export_source *source = sampler->source;
    const struct call_tree *tree = source->tree;
    g_autoptr(GPtrArray) nodes_of = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t i = 0; i < source->functions->count; i++)
        g_ptr_array_add(nodes_of, g_array_new(FALSE, FALSE, sizeof(size_t)));
    for (size_t i = 0; i < tree->node_count; i++) {
        const struct call_node *node = &tree->nodes[i];
        g_array_append_val(nodes_of->pdata[node->function], i);
        if (node->is_cut)
            sampler->cut = pprof_marker(sampler->tables, CUT_FRAME);
        if (node->parent == CALL_NONE)
            continue;
        size_t caller = tree->nodes[node->parent].function;
        sampler->call_sites[i] = pprof_location(
            sampler->tables, &source->functions->rows[caller],
            node->is_cut ? NULL : export_code_site(sampler->code, caller, node->function));
    }
    for (size_t i = 0; i < source->functions->count; i++)
        put_function(sampler, i, nodes_of->pdata[i]);
}

static void put_comment(struct sampler *sampler, const char *kind, const char *text)
{
    g_autofree char *comment = g_strconcat(kind, ": ", text, NULL);
    protobuf_number(sampler->message, PROFILE_COMMENT, pprof_string(sampler->tables, comment));
}

/* pprof shows the last type of sample unless it is told otherwise. */
static void put_header(struct sampler *sampler)
{
    const struct export_source *source = sampler->source;
    _Static_assert(METRIC_INSTRUCTIONS + 1 == METRIC_CYCLES, "a sample holds these two, in order");
    for (enum metric metric = METRIC_INSTRUCTIONS; metric <= source->lead; metric++) {
        protobuf_number(sampler->list, TYPE_NAME,
                        pprof_string(sampler->tables, metric_name(metric)));
        protobuf_number(sampler->list, TYPE_UNIT, pprof_string(sampler->tables, "count"));
        protobuf_nest(sampler->message, PROFILE_SAMPLE_TYPE, sampler->list);
    }
    g_autofree char *command = text_command(source->run->command);
    put_comment(sampler, "command", command);
    for (guint i = 0; i < source->notes->len; i++)
        put_comment(sampler, "note", source->notes->pdata[i]);
    if (!source->tree->is_flat)
        put_comment(sampler, "note",
                    "where a function has several stacks, its lines are apportioned among them");
    for (guint i = 0; i < source->warnings->len; i++)
        put_comment(sampler, "warning", source->warnings->pdata[i]);
}

static bool put_gzipped(FILE *out, const GString *message, struct error *error)
{
    enum {
        GZIP_WRAPPER = 16,
        MEMORY_LEVEL = 8,
    };
    if (message->len > INT32_MAX)
        return error_set(error, "the profile is too large for pprof, whose limit is 2 GB");
    z_stream stream = {.next_in = (Bytef *)message->str, .avail_in = (uInt)message->len};
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + GZIP_WRAPPER, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        return error_set(error, "out of memory");
    for (int status = Z_OK; status == Z_OK;) {
        Bytef buffer[16384];
        stream.next_out = buffer;
        stream.avail_out = sizeof buffer;
        status = deflate(&stream, Z_FINISH);
        fwrite(buffer, 1, sizeof buffer - stream.avail_out, out);
    }
    deflateEnd(&stream);
    return true;
}

static void encode(GString *message, struct export_source *source, const struct export_code *code,
                   struct inlines *inlines)
{
    g_autoptr(GString) sample = g_string_new(NULL);
    g_autoptr(GString) list = g_string_new(NULL);
    g_autoptr(GString) callers = g_string_new(NULL);
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    g_autofree uint64_t *call_sites = g_new0(uint64_t, source->tree->node_count);
    struct sampler sampler = {
        .source = source,
        .code = code,
        .tables = pprof_tables_new(message, source->run, inlines),
        .message = message,
        .sample = sample,
        .list = list,
        .callers = callers,
        .call_sites = call_sites,
        .lines = lines,
    };
    put_header(&sampler);
    put_samples(&sampler);
    pprof_tables_free(sampler.tables);
}

bool export_pprof(FILE *out, struct export_source *source, struct error *error)
{
    struct inlines *inlines = inlines_read(source->profile, error);
    if (!inlines)
        return false;
    struct export_code *code = export_code_read(source, error);
    g_autoptr(GString) message = g_string_new(NULL);
    if (code) {
        export_warn_if_capped(source);
        encode(message, source, code, inlines);
        export_code_free(code);
    }
    inlines_free(inlines);
    return code && put_gzipped(out, message, error);
}
