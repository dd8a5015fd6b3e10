#include "sim/driver/contended_lines.h"

#include "sim/driver/image_layout.h"

#include <string.h>

enum {
    PARTS = 64, /* of a line, as in a line_use's masks */
    MAX_CONTENTIONS = 32,
    MAX_ACCESSES = 64,
    RAREST = 1000, /* as a share of the run's cycles */
};

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static uint64_t offset_in_block(const struct line_use *use)
{
    uint64_t offset = 0;
    for (unsigned i = 0; i < use->instruction; i++)
        offset += use->block->instructions[i]->encoding.size;
    return offset;
}

static uint64_t code_address(const struct line_use *use)
{
    return use->block->address + offset_in_block(use);
}

static int by_line_and_thread(const void *first, const void *second)
{
    const struct line_use *a = first, *b = second;
    return a->image != b->image     ? ORDER(a->image, b->image)
           : a->line != b->line     ? ORDER(a->line, b->line)
           : a->thread != b->thread ? ORDER(a->thread, b->thread)
                                    : ORDER(code_address(a), code_address(b));
}

/* One line, or once they are merged, all that are alike. */
struct fight {
    const struct line_use *uses, *end; /* of the costliest line, by thread and instruction */
    uint64_t culprit;                  /* the lowest instruction that has many of the misses */
    struct data_place place;
    uint64_t lines, misses, false_misses, waits, own_waits;
};

struct part_counts {
    uint64_t accesses[PARTS], writes[PARTS];
};

static void count_parts(struct part_counts *counts, const struct line_use *use)
{
    for (unsigned part = 0; part < PARTS; part++) {
        uint64_t writes = use->bytes_written >> part & 1 ? use->stores + use->atomics : 0;
        counts->writes[part] += writes;
        counts->accesses[part] += writes + (use->bytes_read >> part & 1 ? use->loads : 0);
    }
}

/* Each truly shared access needs a conflicting one to the same byte by another thread. So one look
 * at every thread's counter, at the end, leaves the sharing false. */
static uint64_t true_accesses(const struct line_use *use, const struct part_counts *all,
                              const struct part_counts *own)
{
    uint64_t conflicts = 0;
    for (unsigned part = 0; part < PARTS; part++) {
        if (use->bytes_written >> part & 1)
            conflicts = MAX(conflicts, all->accesses[part] - own->accesses[part]);
        else if (use->bytes_read >> part & 1)
            conflicts = MAX(conflicts, all->writes[part] - own->writes[part]);
    }
    return MIN(MAX(use->loads, use->stores) + use->atomics, conflicts);
}

/* Any miss may serve a truly shared access: a mutex's line comes with the read of its kind. */
static void add_thread(struct fight *fight, const struct line_use *uses, const struct line_use *end,
                       const struct part_counts *all)
{
    struct part_counts own = {0};
    for (const struct line_use *use = uses; use < end; use++)
        count_parts(&own, use);
    uint64_t misses = 0, needed = 0;
    for (const struct line_use *use = uses; use < end; use++) {
        needed += true_accesses(use, all, &own);
        misses += use->is_counted ? use->misses : 0;
        fight->waits += use->is_counted ? use->cycles : 0;
    }
    fight->misses += misses;
    fight->false_misses += misses - MIN(misses, needed);
}

static const struct line_use *next_thread(const struct line_use *use, const struct line_use *end)
{
    const struct line_use *next = use;
    while (next < end && next->thread == use->thread)
        next++;
    return next;
}

static const struct simulated_thread *thread_of(const struct simulation *simulation,
                                                const struct line_use *use)
{
    return simulation->threads->pdata[use->thread];
}

static unsigned first_byte(uint64_t parts, unsigned line_bytes)
{
    return parts ? (unsigned)__builtin_ctzll(parts) * line_bytes / PARTS : 0;
}

static struct fight sum_line(const struct simulation *simulation, const struct line_use *uses,
                             const struct line_use *end, unsigned line_bytes)
{
    struct fight fight = {.uses = uses, .end = end, .culprit = UINT64_MAX, .lines = 1};
    struct part_counts all = {0};
    const struct line_use *worst = uses;
    for (const struct line_use *use = uses; use < end; use++) {
        count_parts(&all, use);
        worst = use->misses > worst->misses ? use : worst;
    }
    for (const struct line_use *use = uses; use < end; use = next_thread(use, end))
        add_thread(&fight, use, next_thread(use, end), &all);
    for (const struct line_use *use = uses; use < end; use++)
        if (4 * use->misses >= worst->misses)
            fight.culprit = MIN(fight.culprit, code_address(use));
    fight.own_waits = fight.waits;
    fight.place = image_layout_find(
        thread_of(simulation, uses)->layout,
        uses->line + first_byte(worst->bytes_read | worst->bytes_written, line_bytes));
    return fight;
}

static int by_culprit(const void *first, const void *second)
{
    const struct fight *a = first, *b = second;
    return a->uses->image != b->uses->image     ? ORDER(a->uses->image, b->uses->image)
           : a->culprit != b->culprit           ? ORDER(a->culprit, b->culprit)
           : a->place.memory != b->place.memory ? ORDER(a->place.memory, b->place.memory)
                                                : ORDER(a->uses->line, b->uses->line);
}

/* Static lines come in order of address, so a variable is looked up once for all of its own. */
static bool is_alike(const struct fight *fight, const struct fight *first, struct variable variable)
{
    if (fight->uses->image != first->uses->image || fight->culprit != first->culprit ||
        fight->place.memory != first->place.memory || fight->place.object != first->place.object)
        return false;
    return !variable.symbol || fight->place.address - variable.address < variable.size;
}

static struct variable variable_of(struct data_place place)
{
    return place.object ? object_variable_at(place.object, place.address) : (struct variable){0};
}

static void merge_alike(GArray *fights)
{
    g_array_sort(fights, by_culprit);
    struct fight *kept = (struct fight *)fights->data, *end = kept + fights->len;
    for (const struct fight *next = kept; next < end; kept++) {
        *kept = *next++;
        struct variable variable = {0};
        if (next < end && is_alike(next, kept, variable))
            variable = variable_of(kept->place);
        for (; next < end && is_alike(next, kept, variable); next++) {
            kept->lines++;
            kept->misses += next->misses;
            kept->false_misses += next->false_misses;
            kept->waits += next->waits;
            if (next->own_waits > kept->own_waits) {
                kept->uses = next->uses;
                kept->end = next->end;
                kept->own_waits = next->own_waits;
            }
        }
    }
    g_array_set_size(fights, (unsigned)(kept - (struct fight *)fights->data));
}

static int costliest_first(const void *first, const void *second)
{
    return ORDER(((const struct fight *)second)->waits, ((const struct fight *)first)->waits);
}

static int most_misses_first(const void *first, const void *second)
{
    return ORDER(((const struct line_use *)second)->misses,
                 ((const struct line_use *)first)->misses);
}

/* Blocks overlap, so an instruction may have several uses in a thread. */
static GArray *merge_uses(const struct fight *fight)
{
    GArray *merged = g_array_new(false, false, sizeof(struct line_use));
    for (const struct line_use *use = fight->uses; use < fight->end; use++) {
        if (use == fight->uses || by_line_and_thread(use - 1, use)) {
            g_array_append_val(merged, *use);
            continue;
        }
        struct line_use *sum = &g_array_index(merged, struct line_use, merged->len - 1);
        sum->loads += use->loads;
        sum->stores += use->stores;
        sum->atomics += use->atomics;
        sum->misses += use->misses;
        sum->bytes_read |= use->bytes_read;
        sum->bytes_written |= use->bytes_written;
    }
    g_array_sort(merged, most_misses_first);
    return g_array_set_size(merged, MIN(merged->len, MAX_ACCESSES));
}

static void name_code(struct line_access *access, const struct line_use *use)
{
    const struct decoded *decoded = use->block->instructions[use->instruction];
    access->address = use->block->object_address + offset_in_block(use);
    access->code_size = decoded->encoding.size;
    memcpy(access->code, decoded->encoding.bytes, sizeof access->code);
    struct object *symbols = use->block->object->symbols;
    if (!symbols)
        return;
    const struct function *function = object_function_at(symbols, access->address);
    struct source_line source = object_line_at(symbols, access->address);
    access->function = function ? function->symbol : NULL;
    access->file = source.file;
    access->line = source.line;
}

static void name_data(struct line_access *access, const GArray *known, struct data_place place)
{
    for (unsigned i = 0; i < known->len; i++) {
        const struct line_access *other = &g_array_index(known, struct line_access, i);
        if (other->offset == access->offset) {
            access->variable = other->variable;
            access->variable_offset = other->variable_offset;
            return;
        }
    }
    struct variable variable = variable_of(place);
    access->variable = variable.symbol;
    access->variable_offset = variable.symbol ? place.address - variable.address : 0;
}

static GArray *list_accesses(const struct simulation *simulation, const unsigned *object_ids,
                             const struct fight *fight, unsigned line_bytes)
{
    g_autoptr(GArray) uses = merge_uses(fight);
    GArray *accesses = g_array_new(false, false, sizeof(struct line_access));
    for (unsigned i = 0; i < uses->len; i++) {
        const struct line_use *use = &g_array_index(uses, struct line_use, i);
        uint64_t parts = use->bytes_read | use->bytes_written;
        struct line_access access = {.thread = use->thread,
                                     .object = object_ids[use->block->object->number],
                                     .offset = first_byte(parts, line_bytes),
                                     .loads = use->loads,
                                     .stores = use->stores,
                                     .atomics = use->atomics,
                                     .misses = use->misses};
        access.bytes = (g_bit_storage(parts) * line_bytes + PARTS - 1) / PARTS - access.offset;
        name_code(&access, use);
        name_data(&access, accesses,
                  image_layout_find(thread_of(simulation, use)->layout, use->line + access.offset));
        g_array_append_val(accesses, access);
    }
    return accesses;
}

static GArray *list_fights(struct simulation *simulation, unsigned line_bytes)
{
    g_array_sort(simulation->line_uses, by_line_and_thread);
    GArray *fights = g_array_new(false, false, sizeof(struct fight));
    const struct line_use *uses = (const struct line_use *)simulation->line_uses->data;
    for (unsigned first = 0, end = 0; first < simulation->line_uses->len; first = end) {
        while (end < simulation->line_uses->len && uses[end].image == uses[first].image &&
               uses[end].line == uses[first].line)
            end++;
        struct fight fight = sum_line(simulation, &uses[first], &uses[end], line_bytes);
        if (fight.misses)
            g_array_append_val(fights, fight);
    }
    if (fights->len)
        merge_alike(fights);
    g_array_sort(fights, costliest_first);
    return fights;
}

/* Waits overlap each other and other work, so the lines share out what the cores really lost. */
static double lost_per_wait(const struct aggregation *aggregation, const GArray *fights)
{
    double waits = 0, lost = 0;
    for (unsigned i = 0; i < fights->len; i++)
        waits += (double)g_array_index(fights, struct fight, i).waits;
    for (unsigned i = 0; i < aggregation->details->len; i++) {
        const struct stall_detail *detail =
            &g_array_index(aggregation->details, struct stall_detail, i);
        lost += strcmp(detail->name, "coherence") == 0 ? (double)detail->cycles : 0;
    }
    return lost < waits ? lost / waits : 1;
}

GArray *contended_lines_find(struct simulation *simulation, const struct aggregation *aggregation,
                             unsigned line_bytes)
{
    g_autoptr(GArray) fights = list_fights(simulation, line_bytes);
    double scale = lost_per_wait(aggregation, fights);
    GArray *contentions = contentions_new();
    for (unsigned i = 0; i < MIN(fights->len, MAX_CONTENTIONS); i++) {
        const struct fight *fight = &g_array_index(fights, struct fight, i);
        struct contention contention = {.process = thread_of(simulation, fight->uses)->process,
                                        .address = fight->uses->line,
                                        .line_bytes = line_bytes,
                                        .memory = fight->place.memory,
                                        .lines = fight->lines,
                                        .misses = fight->misses,
                                        .false_misses = fight->false_misses,
                                        .cycles = (uint64_t)((double)fight->waits * scale)};
        if (contention.cycles <= aggregation->totals.metrics[METRIC_CYCLES] / RAREST)
            break;
        for (const struct line_use *use = fight->uses; use < fight->end; contention.threads++)
            use = next_thread(use, fight->end);
        contention.accesses = list_accesses(simulation, aggregation->object_ids, fight, line_bytes);
        g_array_append_val(contentions, contention);
    }
    return contentions;
}
