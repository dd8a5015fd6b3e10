#include "analysis/loop_limit.h"

static const enum bottleneck stall_bottlenecks[STALL_COUNT] = {
    [STALL_RETIRING] = BOTTLENECK_WIDTH,        [STALL_FRONTEND] = BOTTLENECK_FRONTEND,
    [STALL_MISPREDICT] = BOTTLENECK_MISPREDICT, [STALL_MEMORY] = BOTTLENECK_MEMORY,
    [STALL_DEPENDENCY] = BOTTLENECK_DEPENDENCY, [STALL_PORTS] = BOTTLENECK_PORTS,
    [STALL_OTHER] = BOTTLENECK_SERIALISING,
};

enum stall bottleneck_stall(enum bottleneck bottleneck)
{
    enum stall stall = STALL_RETIRING;
    while (stall < STALL_OTHER && stall_bottlenecks[stall] != bottleneck)
        stall++;
    return stall;
}

static uint64_t blame(const struct profile_row *row, enum stall stall)
{
    return stall == STALL_MISPREDICT ? row->costs.metrics[METRIC_MISPREDICTS]
                                     : row->costs.stalls[stall];
}

const struct profile_row *loop_culprit(const struct loop *loop, enum stall stall)
{
    const struct profile_row *worst = loop->rows->pdata[0];
    for (unsigned i = 1; i < loop->rows->len; i++)
        if (blame(loop->rows->pdata[i], stall) > blame(worst, stall))
            worst = loop->rows->pdata[i];
    return worst;
}

/* The instructions that run in most rounds, and what they cost back to back. */
struct usual_path {
    GPtrArray *rows;
    struct steady_state state; /* lists the instructions in the same order */
};

static bool rehearse(const struct code_tools *tools, const struct loop *loop,
                     struct usual_path *path)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    for (unsigned i = 0; i < loop->rows->len; i++) {
        const struct profile_row *row = loop->rows->pdata[i];
        if (row->costs.metrics[METRIC_INSTRUCTIONS] <= loop->rounds / 2)
            continue;
        g_ptr_array_add(path->rows, (void *)row);
        g_byte_array_append(bytes, row->code, row->code_size);
    }
    struct error ignored; /* the stalls then speak alone */
    return bytes->len &&
           steady_block(tools->decoder, bytes->data, bytes->len, STEADY_LOOPED, &path->state,
                        &ignored) &&
           path->state.instructions->len == path->rows->len;
}

static const struct steady_instruction *rehearsed(const struct usual_path *path, unsigned index)
{
    return &g_array_index(path->state.instructions, struct steady_instruction, index);
}

static double pressure_on(const struct steady_instruction *instruction, uint32_t ports)
{
    double pressure = 0;
    for (unsigned port = 0; port < MOST_PORTS; port++)
        pressure += ports >> port & 1 ? instruction->pressure[port] : 0;
    return pressure;
}

static void blame_ports(const struct usual_path *path, struct loop_limit *limit)
{
    limit->ports = path->state.busiest_ports;
    double most = 0;
    for (unsigned i = 0; i < path->rows->len; i++)
        most = MAX(most, pressure_on(rehearsed(path, i), limit->ports));
    for (unsigned i = 0; i < path->rows->len; i++)
        if (pressure_on(rehearsed(path, i), limit->ports) > most / 2)
            g_ptr_array_add(limit->culprits, path->rows->pdata[i]);
}

static void take_rehearsal(const struct usual_path *path, struct loop_limit *limit)
{
    limit->bottleneck = path->state.bottleneck;
    limit->is_rehearsed = true;
    limit->cycles = path->state.cycles;
    limit->chain_crosses_memory = path->state.chain_crosses_memory;
    if (limit->bottleneck == BOTTLENECK_PORTS)
        blame_ports(path, limit);
    for (unsigned i = 0; i < path->rows->len; i++)
        if (rehearsed(path, i)->is_on_chain)
            g_ptr_array_add(limit->culprits, path->rows->pdata[i]);
}

static bool is_chased(const struct usual_path *path, const struct profile_row *row)
{
    unsigned index;
    if (!g_ptr_array_find(path->rows, row, &index) || !rehearsed(path, index)->is_on_chain)
        return false;
    /* An instruction may be on the chain for its arithmetic alone, as in a sum from memory. */
    const struct instruction *load = &rehearsed(path, index)->decoded->instruction;
    for (unsigned i = 0; load->loads && load->costing >= COSTING_TRANSFER && i < path->rows->len;
         i++) {
        const struct register_set *writes = &rehearsed(path, i)->decoded->instruction.writes;
        for (unsigned k = 0; rehearsed(path, i)->is_on_chain && k < writes->count; k++)
            if (writes->numbers[k] == load->sum.base || writes->numbers[k] == load->sum.index)
                return !load->base_step;
    }
    return false;
}

static bool is_within_core(enum stall stall)
{
    return stall == STALL_RETIRING || stall == STALL_DEPENDENCY || stall == STALL_PORTS;
}

static enum stall largest_stall(const uint64_t *stalls, bool within_core)
{
    enum stall largest = within_core ? STALL_RETIRING : STALL_FRONTEND;
    for (enum stall stall = 0; stall < STALL_COUNT; stall++)
        if (is_within_core(stall) == within_core && stalls[stall] > stalls[largest])
            largest = stall;
    return largest;
}

/* A rehearsal knows nothing of rare paths, or of short runs of the loop that overlap. It is
 * believed only if it takes about as long as the real rounds did. */
static bool explains(const struct usual_path *path, const struct loop *loop, uint64_t core_cycles)
{
    const double least = 0.7, most = 1.3;
    double cycles = path->state.cycles * (double)loop->rounds;
    return is_within_core(bottleneck_stall(path->state.bottleneck)) &&
           cycles >= least * (double)core_cycles &&
           cycles <= most * (double)loop->costs.metrics[METRIC_CYCLES];
}

struct loop_limit loop_limit_find(const struct code_tools *tools, const struct loop *loop,
                                  bool may_rehearse)
{
    const uint64_t *stalls = loop->costs.stalls;
    uint64_t core_cycles = stalls[STALL_RETIRING] + stalls[STALL_DEPENDENCY] + stalls[STALL_PORTS];
    enum stall outside = largest_stall(stalls, false);
    enum stall stall = stalls[outside] > core_cycles ? outside : largest_stall(stalls, true);

    struct usual_path path = {.rows = g_ptr_array_new()};
    bool has_path =
        may_rehearse && !loop->has_calls && !loop->has_inner_loops && rehearse(tools, loop, &path);
    struct loop_limit limit = {.culprits = g_ptr_array_new()};
    if (has_path && is_within_core(stall) && explains(&path, loop, core_cycles)) {
        take_rehearsal(&path, &limit);
    } else {
        stall = stalls[outside] > stalls[stall] ? outside : stall;
        limit.bottleneck = stall_bottlenecks[stall];
        const struct profile_row *culprit = loop_culprit(loop, stall);
        if (stall != STALL_RETIRING)
            g_ptr_array_add(limit.culprits, (void *)culprit);
        limit.chases_pointers = has_path && stall == STALL_MEMORY && is_chased(&path, culprit);
    }
    g_ptr_array_unref(path.rows);
    steady_state_clear(&path.state);
    return limit;
}
