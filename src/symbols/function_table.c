#include "symbols/function_table.h"

#include "symbols/candidates.h"

#include <string.h>

struct entry {
    struct function function;
    const struct entry *enclosing; /* assembly may have one function within another */
};

struct function_table {
    GArray *candidates; /* by address */
    GStringChunk *names;
    struct entry *entries;
    size_t count;
    size_t recent; /* how many entries start at or before the address last asked for */
};

/* A radix sort. Large libraries have 200,000 candidates, and qsort() would take most of the time
 * that loading them does. */
static void sort_by_address(struct candidate *candidates, size_t count)
{
    enum {
        DIGIT_BITS = 10,
        DIGITS = 1 << DIGIT_BITS
    };
    uint64_t varying = 0;
    for (size_t i = 0; i < count; i++)
        varying |= candidates[i].address ^ candidates[0].address;
    g_autofree struct candidate *spare = g_new(struct candidate, count);
    struct candidate *from = candidates, *to = spare;
    for (unsigned shift = 0; shift < 64 && varying >> shift; shift += DIGIT_BITS) {
        size_t starts[DIGITS + 1] = {0};
        for (size_t i = 0; i < count; i++)
            starts[(from[i].address >> shift) % DIGITS + 1]++;
        for (size_t digit = 1; digit < DIGITS; digit++)
            starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < count; i++)
            to[starts[(from[i].address >> shift) % DIGITS]++] = from[i];
        struct candidate *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != candidates)
        memcpy(candidates, from, count * sizeof *from);
}

/* What all the candidates at one address say. */
struct verdict {
    const struct candidate *best; /* NULL if none has a name */
    uint64_t end;                 /* 0 if none has a size */
    bool is_resolver;
};

static struct verdict weigh(const struct candidate *first, const struct candidate *end)
{
    const struct candidate *best = NULL;
    uint64_t named_end = 0, unwind_end = 0;
    bool is_resolver = false;
    for (const struct candidate *candidate = first; candidate < end; candidate++) {
        if (candidate->name && (!best || candidate_is_better(candidate, best)))
            best = candidate;
        is_resolver |= candidate->is_resolver;
        uint64_t *known = candidate->name ? &named_end : &unwind_end;
        if (candidate->is_sized)
            *known = MAX(*known, candidate->end);
    }
    return (struct verdict){best, named_end ? named_end : unwind_end, is_resolver};
}

static const struct entry *holder(const struct entry *entry, uint64_t address)
{
    while (entry && address - entry->function.address >= entry->function.size)
        entry = entry->enclosing;
    return entry;
}

static void build_entries(struct function_table *table)
{
    const struct candidate *candidates = (const struct candidate *)table->candidates->data;
    size_t count = table->candidates->len;
    table->entries = g_new(struct entry, count);
    for (size_t first = 0, next = 0; first < count; first = next) {
        uint64_t address = candidates[first].address;
        while (next < count && candidates[next].address == address)
            next++;
        struct verdict verdict = weigh(&candidates[first], &candidates[next]);
        const struct candidate *best = verdict.best;
        const struct entry *enclosing =
            table->count ? holder(&table->entries[table->count - 1], address) : NULL;
        /* Within a function, a loop's label or a further unwind entry starts nothing new. */
        bool is_minor = !best || (best->is_label && best->is_local && !best->is_sized);
        if (enclosing && enclosing->function.symbol && is_minor)
            continue;
        if (!verdict.end && best)
            verdict.end = next < count ? MIN(best->end, candidates[next].address) : best->end;
        table->entries[table->count++] = (struct entry){
            {address, verdict.end - address, best ? best->name : NULL, verdict.is_resolver},
            enclosing,
        };
    }
}

struct function_table *function_table_new(const struct elf_file *program,
                                          const struct elf_file *debug)
{
    struct function_table *table = g_new0(struct function_table, 1);
    table->candidates = g_array_new(FALSE, FALSE, sizeof(struct candidate));
    table->names = g_string_chunk_new(4096);
    candidates_from_symbols(table->candidates, table->names, program);
    if (debug)
        candidates_from_symbols(table->candidates, table->names, debug);
    candidates_from_plt(table->candidates, table->names, program);
    candidates_from_unwind_tables(table->candidates, program);
    sort_by_address((struct candidate *)table->candidates->data, table->candidates->len);
    build_entries(table);
    return table;
}

void function_table_free(struct function_table *table)
{
    if (!table)
        return;
    g_array_unref(table->candidates);
    g_string_chunk_free(table->names);
    g_free(table->entries);
    g_free(table);
}

static size_t count_up_to(const struct function_table *table, uint64_t address)
{
    size_t low = 0, high = table->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (table->entries[middle].function.address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct function *function_table_at(struct function_table *table, uint64_t address)
{
    const struct entry *entries = table->entries;
    size_t before = table->recent;
    if (!before || before == table->count || address < entries[before - 1].function.address ||
        address >= entries[before].function.address)
        before = table->recent = count_up_to(table, address);
    const struct entry *entry = before ? holder(&entries[before - 1], address) : NULL;
    return entry ? &entry->function : NULL;
}

void function_table_each_name(const struct function_table *table,
                              void (*visit)(void *context, const char *name,
                                            const struct function *function),
                              void *context)
{
    size_t at = 0;
    for (guint i = 0; i < table->candidates->len; i++) {
        const struct candidate *candidate = &g_array_index(table->candidates, struct candidate, i);
        while (at < table->count && table->entries[at].function.address < candidate->address)
            at++;
        if (candidate->name && at < table->count &&
            table->entries[at].function.address == candidate->address)
            visit(context, candidate->name, &table->entries[at].function);
    }
}
