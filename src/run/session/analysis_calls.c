#include "run/session/analysis.h"

#include "profile/call_tables.h"
#include "run/calls/call_log.h"

struct writing {
    const struct call_log *log;
    struct table_writer *tables[CALL_TABLE_COUNT];
    uint64_t *ids;          /* by routine; 0 for one that was never counted */
    uint64_t cycles, ticks; /* of the whole run */
};

static bool start(struct analysis_run *run, void **state, struct error *error G_GNUC_UNUSED)
{
    if (!run->options->drops_calls) {
        bool measures = run->simulation->code.selection->functions[0] != NULL;
        simulation_observe_calls(run->simulation,
                                 (struct call_observer){call_log_listen, call_log_new(measures)});
        *state = run->simulation;
    }
    return true;
}

/* In proportion, so that all the ticks come to exactly the aggregation's cycles. */
static uint64_t cycles_of(const struct writing *writing, uint64_t ticks)
{
    __extension__ typedef unsigned __int128 wide;
    if (!writing->ticks)
        return 0;
    return (uint64_t)(((wide)writing->cycles * ticks + writing->ticks / 2) / writing->ticks);
}

static void put_sum(struct table_writer *table, const struct call_sum *sum, uint64_t cycles)
{
    put_integer(table, sum->calls);
    put_integer(table, sum->instructions);
    put_integer(table, cycles);
}

static void write_variation(struct table_writer *table, uint64_t id,
                            const struct variation *variation)
{
    bool is_exact = true;
    put_integer(table, id);
    put_integer(table, variation->calls);
    put_integer(table, variation->min);
    put_integer(table, variation_percentile(variation, 50, &is_exact));
    put_integer(table, variation_percentile(variation, 99, &is_exact));
    put_integer(table, variation->slowest.cycles);
    put_integer(table, is_exact);
    put_integer(table, variation->slowest.number);
    put_integer(table, variation->slowest.start);
    put_integer(table, variation->slowest.thread + 1);
}

static void write_functions(struct writing *writing, const struct code *code,
                            const struct aggregation *aggregation)
{
    struct table_writer *table = writing->tables[CALL_TABLE_FUNCTIONS];
    uint64_t id = 0;
    for (unsigned i = 1; i < writing->log->routines->len; i++) {
        const struct logged_routine *logged =
            &g_array_index(writing->log->routines, struct logged_routine, i);
        const struct code_routine *routine =
            &g_array_index(code->routines, struct code_routine, i - 1);
        if (!logged->inclusive.calls)
            continue;
        writing->ids[i] = ++id;
        put_integer(table, id);
        put_integer(table, aggregation->object_ids[routine->object->number]);
        put_integer(table, routine->function ? routine->function->address : 0);
        put_sum(table, &logged->inclusive, cycles_of(writing, logged->inclusive.ticks));
        if (logged->variation && writing->ticks)
            write_variation(writing->tables[CALL_TABLE_VARIATIONS], id, logged->variation);
    }
}

static void write_nodes(const struct writing *writing)
{
    struct table_writer *table = writing->tables[CALL_TABLE_NODES];
    uint64_t ticks = 0;
    for (unsigned i = 1; i < writing->log->nodes->len; i++) {
        const struct logged_node *node = &g_array_index(writing->log->nodes, struct logged_node, i);
        put_integer(table, i);
        put_integer_or_null(table, node->parent);
        put_integer(table, writing->ids[node->routine]);
        put_integer(table, node->thread + 1);
        put_integer(table, node->is_cut);
        put_sum(table, &node->self,
                cycles_of(writing, ticks + node->self.ticks) - cycles_of(writing, ticks));
        ticks += node->self.ticks;
    }
}

static void write_edges(const struct writing *writing)
{
    struct table_writer *table = writing->tables[CALL_TABLE_EDGES];
    for (unsigned i = 1; i < writing->log->edges->len; i++) {
        const struct logged_edge *edge = &g_array_index(writing->log->edges, struct logged_edge, i);
        put_integer(table, writing->ids[edge->caller]);
        put_integer(table, writing->ids[edge->callee]);
        put_sum(table, &edge->inclusive, cycles_of(writing, edge->inclusive.ticks));
    }
}

static int compare_spans(const void *first, const void *second)
{
    const struct logged_span *a = first, *b = second;
    if (a->thread != b->thread)
        return a->thread < b->thread ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static void write_spans(const struct writing *writing)
{
    struct table_writer *table = writing->tables[CALL_TABLE_SPANS];
    g_array_sort(writing->log->spans, compare_spans);
    for (unsigned i = 0; i < writing->log->spans->len; i++) {
        const struct logged_span *span = &g_array_index(writing->log->spans, struct logged_span, i);
        put_integer(table, writing->ids[span->routine]);
        put_integer(table, span->thread + 1);
        put_integer(table, span->depth);
        put_integer(table, cycles_of(writing, span->start));
        put_integer(table, cycles_of(writing, span->end) - cycles_of(writing, span->start));
    }
    put_integer(writing->tables[CALL_TABLE_LIMITS], writing->log->shortest_span >> TICK_BITS);
}

static void write_calls(void *state, const struct aggregation *aggregation, struct draft *draft)
{
    const struct simulation *simulation = state;
    struct call_log *log = simulation->calls.context;
    call_log_finish(log);
    g_autofree uint64_t *ids = g_new0(uint64_t, log->routines->len);
    struct writing writing = {
        .log = log, .ids = ids, .cycles = aggregation->totals.metrics[METRIC_CYCLES]};
    for (unsigned i = 1; i < log->nodes->len; i++)
        writing.ticks += g_array_index(log->nodes, struct logged_node, i).self.ticks;
    for (unsigned i = 0; i < CALL_TABLE_COUNT; i++)
        writing.tables[i] = draft_add_table(draft, &call_table_shapes[i]);
    write_functions(&writing, &simulation->code, aggregation);
    write_nodes(&writing);
    write_edges(&writing);
    write_spans(&writing);
}

static void free_calls(void *state)
{
    call_log_free(((struct simulation *)state)->calls.context);
}

const struct analysis analysis_calls = {.start = start, .write = write_calls, .free = free_calls};
