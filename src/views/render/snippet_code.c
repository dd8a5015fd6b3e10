#include "views/render/snippet.h"

#include "views/render/table.h"
#include "views/render/timeline.h"
#include "views/render/units.h"

#include <inttypes.h>

enum {
    USUAL_INSTRUCTIONS = 60,
    TIMELINE_CYCLES = 80,
};

enum {
    ADDRESS,
    BYTES,
    TEXT,
    EXECUTIONS,
    CHAIN,
    PORTS,
    COLUMN_TOTAL
};

/* Less than this would print as 0.00. */
static const double min_pressure = 0.005;

struct listing {
    const struct snippet_set *set;
    const struct snippet *snippet;
    GHashTable *costs; /* from an address to its struct steady_instruction */
    char address[24];
    GString *bytes, *ports;
};

static void name_ports(GString *text, const struct snippet_set *set, const double *pressure,
                       double executions, bool has_amounts)
{
    const struct timing_tables *tables = decode_cache_tables(set->decoder);
    g_string_truncate(text, 0);
    for (unsigned i = 0; i < tables->port_count; i++) {
        unsigned port = set->port_order[i];
        if (pressure[port] <= min_pressure * executions)
            continue;
        g_string_append_printf(text, "%s%s",
                               !text->len    ? ""
                               : has_amounts ? ", "
                                             : " ",
                               tables->port_names[port]);
        if (has_amounts)
            g_string_append_printf(text, " %s", units_number(pressure[port]).text);
    }
}

static void fill(void *context, size_t row, struct cell *cells)
{
    struct listing *listing = context;
    const struct snippet_instruction *instruction =
        &g_array_index(listing->snippet->code, struct snippet_instruction, row);
    const struct encoding *encoding = &instruction->decoded->encoding;
    snprintf(listing->address, sizeof listing->address, "%" PRIx64, instruction->address);
    g_string_truncate(listing->bytes, 0);
    for (unsigned i = 0; i < encoding->size; i++)
        g_string_append_printf(listing->bytes, "%02x", encoding->bytes[i]);
    cells[ADDRESS] = cell_text(listing->address);
    cells[BYTES] = cell_text(listing->bytes->str);
    cells[TEXT] = cell_text(snippet_text(listing->set, instruction->decoded, instruction->address));

    static const struct steady_instruction never_run;
    const struct steady_instruction *cost =
        g_hash_table_lookup(listing->costs, &instruction->address);
    cost = cost ? cost : &never_run;
    name_ports(listing->ports, listing->set, cost->pressure, cost->executions, false);
    cells[EXECUTIONS] = cell_number(cost->executions);
    cells[CHAIN] = cell_text(cost->is_on_chain ? "*" : "");
    cells[PORTS] = cell_text(listing->ports->str);
}

static double count_unlisted(const struct listing *listing, const struct steady_state *state)
{
    double unlisted = state->executions;
    const GArray *code = listing->snippet->code;
    for (unsigned i = 0; i < code->len; i++) {
        const struct steady_instruction *cost = g_hash_table_lookup(
            listing->costs, &g_array_index(code, struct snippet_instruction, i).address);
        unlisted -= cost ? cost->executions : 0;
    }
    return unlisted;
}

void render_snippet_code(const struct output *output, const struct snippet_view *view,
                         const struct snippet_outcome *outcome)
{
    const struct steady_state *state = &outcome->state;
    g_autoptr(GHashTable) costs = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (unsigned i = 0; i < state->instructions->len; i++) {
        struct steady_instruction *cost =
            &g_array_index(state->instructions, struct steady_instruction, i);
        g_hash_table_insert(costs, &cost->address, cost);
    }
    g_autoptr(GString) bytes = g_string_new(NULL), ports = g_string_new(NULL);
    struct listing listing = {view->set, outcome->snippet, costs, "", bytes, ports};
    bool has_run = !outcome->snippet->is_straight;
    bool has_chain = state->bottleneck == BOTTLENECK_DEPENDENCY;
    const struct column columns[COLUMN_TOTAL] = {
        [ADDRESS] = {NULL, has_run ? "address" : NULL, COLUMN_TEXT, NULL},
        [BYTES] = {NULL, "bytes", COLUMN_TEXT, NULL},
        [TEXT] = {NULL, "instruction", COLUMN_TEXT, NULL},
        [EXECUTIONS] = {NULL, has_run ? "runs" : NULL, COLUMN_NUMBER, NULL},
        [CHAIN] = {NULL, has_chain ? "chain" : NULL, COLUMN_TEXT, NULL},
        [PORTS] = {NULL, "ports", COLUMN_TEXT, NULL},
    };
    struct table table = {.columns = columns,
                          .column_count = COLUMN_TOTAL,
                          .row_count = outcome->snippet->code->len,
                          .fill = fill,
                          .context = &listing,
                          .default_top = USUAL_INSTRUCTIONS,
                          .is_indented = true};
    table_print(&table, output, NULL);

    double unlisted = count_unlisted(&listing, state);
    if (unlisted >= 0.5)
        output_line(output, STYLE_FAINT, "  and %s instructions elsewhere, as in libraries",
                    units_exact((uint64_t)llround(unlisted)).text);
    name_ports(ports, view->set, state->pressure, 1, true);
    if (ports->len)
        output_line(output, STYLE_PLAIN, "  port pressure, in cycles: %s", ports->str);
}

void render_snippet_timeline(const struct output *output, const struct snippet_view *view,
                             const struct snippet_outcome *outcome)
{
    const struct steady_state *state = &outcome->state;
    const struct timeline_row *rows = (void *)state->timeline->data;
    unsigned count = 0;
    int width = 0;
    for (; count < state->timeline->len && rows[count].dispatch < TIMELINE_CYCLES; count++)
        width = (int)MIN(MAX((uint64_t)width, rows[count].retire + 1), TIMELINE_CYCLES);

    output_gap(output);
    timeline_print_legend(output);
    /* Disassembly holds nothing that could end a fence or disturb a terminal. */
    const char *fence = output->format == FORMAT_MARKDOWN ? "```\n" : "";
    fprintf(output->file, "%s  copy  0", fence);
    for (int cycle = 10; cycle < width; cycle += 10)
        fprintf(output->file, "%*d", cycle == 10 ? 11 : 10, cycle);
    fputc('\n', output->file);
    for (unsigned i = 0; i < count; i++) {
        const struct steady_instruction *instruction =
            &g_array_index(state->instructions, struct steady_instruction, rows[i].instruction);
        fprintf(output->file, "  %4u  ", rows[i].copy);
        timeline_draw(output->file, &rows[i], 0, (unsigned)width);
        fprintf(output->file, "%c %s\n", rows[i].retire >= TIMELINE_CYCLES ? '>' : ' ',
                snippet_text(view->set, instruction->decoded, instruction->address));
    }
    fputs(fence, output->file);
}
