/* What limits a loop, in words. */
#include "views/render/why.h"

#include "views/render/costs.h"
#include "views/render/kernel_words.h"
#include "views/render/units.h"

#include <string.h>

enum {
    MAX_NAMED = 5
};

/* A second cause is named from this share of a loop's cycles up. */
static const double min_share = 0.15;

char *why_place(const struct profile_row *row)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    return g_strdup(row->file ? brief_origin(row, scratch) : row->name);
}

static int by_text(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

char *why_port_names(const struct why *why, uint32_t ports)
{
    const struct timing_tables *tables = decode_cache_tables(why->tools.decoder);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (unsigned port = 0; port < tables->port_count; port++)
        if (ports >> port & 1)
            g_ptr_array_add(names, (char *)tables->port_names[port]);
    g_ptr_array_sort(names, by_text);
    g_ptr_array_add(names, NULL);
    return g_strjoinv(", ", (char **)names->pdata);
}

static void append_mnemonic(GString *text, const struct why *why, const struct profile_row *row)
{
    const char *assembly = row_text(&why->tools, row);
    size_t prefix = g_str_has_prefix(assembly, "lock ") || g_str_has_prefix(assembly, "rep")
                        ? strcspn(assembly, " ") + 1
                        : 0;
    prefix = MIN(prefix, strlen(assembly));
    g_string_append_len(text, assembly, (gssize)(prefix + strcspn(assembly + prefix, " ")));
}

/* "imulq, addq at hash.c:7, xorq at hash.c:8". */
static void append_rows(GString *text, const struct why *why, const struct profile_row *const *rows,
                        unsigned count)
{
    unsigned named = MIN(count, MAX_NAMED);
    for (unsigned i = 0; i < named; i++) {
        g_string_append(text, i ? ", " : "");
        append_mnemonic(text, why, rows[i]);
        /* With no source, one address is enough to find them by. */
        if (i + 1 < named && rows[i]->file == rows[i + 1]->file &&
            rows[i]->line == rows[i + 1]->line)
            continue;
        g_autofree char *place = why_place(rows[i]);
        g_string_append_printf(text, " at %s", place);
    }
    if (count > named)
        g_string_append_printf(text, " and %u more", count - named);
}

static double per_iteration(const struct loop *loop, uint64_t amount)
{
    return (double)amount / (double)loop->iterations;
}

static void append_memory(GString *text, const struct why *why, const struct loop *loop,
                          const struct profile_row *row)
{
    const uint64_t *metrics = loop->costs.metrics;
    g_string_append(text, row->costs.metrics[METRIC_LOADS]    ? "memory, above all the load by "
                          : row->costs.metrics[METRIC_STORES] ? "memory, above all the store by "
                                                              : "memory, above all before ");
    append_rows(text, why, &row, 1);
    double misses = per_iteration(loop, metrics[METRIC_L1D_MISSES]);
    double taken = per_iteration(loop, metrics[METRIC_COHERENCE_MISSES]);
    if (2 * metrics[METRIC_COHERENCE_MISSES] > metrics[METRIC_L1D_MISSES])
        g_string_append_printf(text, " (%s coherence misses per iteration: threads share a line)",
                               units_number(taken).text);
    else if (misses < LOOP_RARE_MISSES)
        g_string_append(text, " (misses are rare, so look to store forwarding, the store buffer "
                              "or the TLB)");
    else
        g_string_append_printf(text, " (%s L1 misses per iteration, and %s in the last level)",
                               units_number(misses).text,
                               units_number(per_iteration(loop, metrics[METRIC_LLC_MISSES])).text);
}

static void append_forwarding(GString *text, const struct why *why, const struct loop_limit *limit,
                              const struct profile_row *load)
{
    g_string_append(text, "store-forwarding stalls, above all the load by ");
    append_rows(text, why, &load, 1);
    if (!limit->blocking_store)
        return;
    g_string_append(text, ", which has only some of its bytes from ");
    append_rows(text, why, &limit->blocking_store, 1);
}

static void append_kernel(GString *text, const struct why *why, const struct loop *loop,
                          const struct profile_row *row)
{
    g_autoptr(GArray) sums = why_kernel_of(why, loop->rows);
    g_string_append(text, "the kernel");
    if (sums->len) {
        g_autofree char *phrase = kernel_phrase((const struct kernel_row *)sums->data, false);
        g_string_append_printf(text, ", for %s%s", phrase, sums->len > 1 ? " and more" : "");
    }
    g_string_append(text, ", above all by ");
    append_rows(text, why, &row, 1);
}

/* What the run's own stalls show of one cause. */
static void append_stall(GString *text, const struct why *why, const struct loop *loop,
                         const struct loop_limit *limit, enum stall stall)
{
    static const char *const phrases[STALL_COUNT] = {
        [STALL_FRONTEND] = "the front end, above all on the way to ",
        [STALL_MISPREDICT] = "mispredicted branches, above all ",
        [STALL_DEPENDENCY] = "dependences, above all the wait for ",
        [STALL_PORTS] = "busy ports, above all for ",
        [STALL_OTHER] = "serialising instructions, above all ",
    };
    const struct profile_row *row = loop_culprit(loop, stall);
    if (stall == STALL_RETIRING) {
        g_string_append_printf(
            text, "the width of the core, as an iteration has %s micro-ops",
            units_number(per_iteration(loop, loop->costs.metrics[METRIC_UOPS])).text);
    } else if (stall == STALL_KERNEL) {
        append_kernel(text, why, loop, row);
    } else if (stall == STALL_MEMORY && limit->fails_forwarding) {
        append_forwarding(text, why, limit, row);
    } else if (stall == STALL_MEMORY) {
        append_memory(text, why, loop, row);
    } else {
        g_string_append(text, stall == STALL_OTHER && strcmp(why->run->engine, "fast") != 0
                                  ? "other causes, above all at "
                                  : phrases[stall]);
        append_rows(text, why, &row, 1);
    }
    const uint64_t *metrics = row->costs.metrics;
    if (stall == STALL_MISPREDICT)
        g_string_append_printf(text, " (wrong %s of the time)",
                               units_share((double)metrics[METRIC_MISPREDICTS] /
                                           (double)MAX(metrics[METRIC_INSTRUCTIONS], 1))
                                   .text);
}

static void append_simulated(GString *text, const struct why *why, const struct loop_limit *limit)
{
    if (limit->bottleneck == BOTTLENECK_PORTS) {
        g_autofree char *names = why_port_names(why, limit->ports);
        g_string_append_printf(text, "port%s %s, kept busy by ",
                               limit->ports & (limit->ports - 1) ? "s" : "", names);
    } else {
        g_string_append_printf(text, "a loop-carried dependence chain%s: ",
                               limit->chain_crosses_memory ? " through memory" : "");
    }
    append_rows(text, why, (const struct profile_row *const *)limit->culprits->pdata,
                limit->culprits->len);
}

char *why_sentence(const struct why *why, const struct loop *loop, const struct loop_limit *limit)
{
    static const enum stall losses[] = {STALL_KERNEL, STALL_MISPREDICT, STALL_MEMORY,
                                        STALL_FRONTEND, STALL_OTHER};
    GString *text = g_string_new(
        loop->has_calls ? "Apart from its calls, which may cost more, it is limited by "
                        : "It is limited by ");
    enum stall chief = bottleneck_stall(limit->bottleneck);
    if (limit->is_simulated && limit->culprits->len)
        append_simulated(text, why, limit);
    else
        append_stall(text, why, loop, limit, chief);
    double alone =
        limit->is_simulated ? limit->cycles : per_iteration(loop, loop->costs.stalls[chief]);
    if ((limit->is_simulated || chief == STALL_RETIRING) &&
        alone < (1 - min_share) * per_iteration(loop, loop->costs.metrics[METRIC_CYCLES]))
        g_string_append_printf(text, " (by itself %s cycles per iteration)",
                               units_number(alone).text);
    g_string_append(text, limit->chases_pointers ? ". Each such load needs the one before, so "
                                                   "their misses cannot overlap."
                                                 : ".");
    for (size_t i = 0; i < G_N_ELEMENTS(losses); i++) {
        double share =
            (double)loop->costs.stalls[losses[i]] / (double)loop->costs.metrics[METRIC_CYCLES];
        if (losses[i] == chief || share < min_share)
            continue;
        g_string_append_printf(text, " It loses %s of its cycles to ", units_share(share).text);
        append_stall(text, why, loop, limit, losses[i]);
        g_string_append_c(text, '.');
    }
    return g_string_free(text, false);
}
