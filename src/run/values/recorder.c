#include "run/values/recorder.h"

#include "base/hot.h"
#include "base/texts.h"
#include "profile/values.h"
#include "run/values/heavy_hitters.h"

#include <inttypes.h>

enum {
    FULL_HEAVY_HITTERS = 4096, /* all instructions together have room for this many */
    OWN_SEQUENCE = 16, /* results that each instruction keeps once the run's sequence is full */
    TOP_VALUES = 10,
};

/* An instruction, in all the blocks that hold it. */
struct site {
    const struct code_object *object;
    uint64_t address;
    const struct decoded *decoded;
    struct result result;
    uint64_t executions;
    struct heavy_hitters heavy_hitters;
    GByteArray *sequence;
};

struct recorder {
    struct joiner *joiner;
    GHashTable *known; /* a set of the sites */
    GPtrArray *sites;
    struct heavy_hitters_limits limits;
    struct values_summary summary;
    uint64_t results, unreadable, interrupted;
};

static guint hash_site(const void *key)
{
    /* Rewritten code has many sites at one address. */
    const struct site *site = key;
    return (guint)(scatter(scatter(site->address) + (uintptr_t)site->decoded) >> 32);
}

static gboolean sites_equal(const void *first, const void *second)
{
    const struct site *a = first, *b = second;
    return a->object == b->object && a->address == b->address && a->decoded == b->decoded;
}

static void free_site(void *pointer)
{
    struct site *site = pointer;
    heavy_hitters_clear(&site->heavy_hitters);
    g_byte_array_unref(site->sequence);
    g_free(site);
}

OUT_OF_LINE static struct site *find_site(struct recorder *recorder, const struct code_block *block,
                                          const struct producer *producer)
{
    struct site key = {.object = block->object,
                       .address = block->object_address,
                       .decoded = block->instructions[producer->index],
                       .result = producer->result,
                       .heavy_hitters.words = (producer->result.bytes + 7U) / 8};
    for (unsigned i = 0; i < producer->index; i++)
        key.address += block->instructions[i]->encoding.size;
    struct site *site = g_hash_table_lookup(recorder->known, &key);
    if (site)
        return site;
    site = g_memdup2(&key, sizeof key);
    site->sequence = g_byte_array_new();
    g_hash_table_add(recorder->known, site);
    g_ptr_array_add(recorder->sites, site);
    return site;
}

/* When an instruction's last micro-op is done. One that has none was fused with the one before.
 * `at` is where the search starts, and moves on. */
static uint64_t cycle_of(const struct block_event *block_event, unsigned index, size_t *at)
{
    const struct timestamps *timestamps = block_event->timestamps;
    while (*at < block_event->timestamp_count && timestamps[*at].instruction < index)
        ++*at;
    if (*at == block_event->timestamp_count || timestamps[*at].instruction > index)
        return *at ? timestamps[*at - 1].done : 0;
    uint64_t cycle = 0;
    for (; *at < block_event->timestamp_count && timestamps[*at].instruction == index; ++*at)
        cycle = MAX(cycle, timestamps[*at].done);
    return cycle;
}

static bool has_room(const struct recorder *recorder, const struct site *site)
{
    uint64_t max = recorder->summary.max_sequence;
    return recorder->results < max || site->executions < MIN(OWN_SEQUENCE, max);
}

static void keep(struct recorder *recorder, struct site *site, struct timed_value timed)
{
    struct values_summary *summary = &recorder->summary;
    if (has_room(recorder, site))
        values_pack_timed(site->sequence, timed, site->result.bytes);
    else
        summary->first_dropped_cycle = MIN(summary->first_dropped_cycle, timed.cycle);
}

static void see(void *context, const struct block_event *block_event)
{
    struct recorder *recorder = context;
    struct joined_block *block = joiner_block(recorder->joiner, block_event->number);
    const struct produced *produced =
        joiner_take(recorder->joiner, block_event->thread, block->producer_count);
    if (!block_event->is_counted)
        return;
    recorder->summary.has_cycles |= block_event->timestamp_count > 0;
    bool is_early = block_event->timestamp_count &&
                    block_event->timestamps[0].dispatch < recorder->summary.first_dropped_cycle;
    size_t timestamps = 0;
    recorder->unreadable += block->missed;
    for (unsigned i = 0; i < block->producer_count; i++) {
        struct producer *producer = &block->producers[i];
        if (unlikely(producer->is_misread) || !block_event_counts(block_event, producer->index))
            continue;
        if (unlikely(!produced[i].is_known)) {
            bool is_unreadable = producer->result.home == RESULT_UNREADABLE;
            recorder->unreadable += is_unreadable;
            recorder->interrupted += !is_unreadable;
            continue;
        }
        if (unlikely(!producer->note))
            producer->note = find_site(recorder, block_event->block, producer);
        struct site *site = producer->note;
        /* Most results of a long run need no cycle. */
        if (is_early || has_room(recorder, site))
            keep(recorder, site,
                 (struct timed_value){cycle_of(block_event, producer->index, &timestamps),
                                      block_event->thread, (const uint8_t *)produced[i].value});
        heavy_hitters_add(&site->heavy_hitters, produced[i].value, &recorder->limits);
        site->executions++;
        recorder->results++;
    }
}

struct recorder *recorder_new(struct simulation *simulation, struct joiner *joiner,
                              uint64_t max_distinct, uint64_t max_sequence)
{
    struct recorder *recorder = g_new(struct recorder, 1);
    *recorder = (struct recorder){
        .joiner = joiner,
        .known = g_hash_table_new(hash_site, sites_equal),
        .sites = g_ptr_array_new_with_free_func(free_site),
        .limits = {max_distinct, MAX(max_distinct, VALUES_DEFAULT_DISTINCT) * FULL_HEAVY_HITTERS},
        .summary = {.max_distinct = max_distinct,
                    .max_sequence = max_sequence,
                    .first_dropped_cycle = INT64_MAX},
    };
    simulation_observe(simulation, (struct block_observer){.see = see, .context = recorder});
    return recorder;
}

void recorder_free(struct recorder *recorder)
{
    g_hash_table_unref(recorder->known);
    g_ptr_array_unref(recorder->sites);
    g_free(recorder);
}

void recorder_warn(const struct recorder *recorder, const struct arch *arch, GPtrArray *warnings)
{
    if (recorder->unreadable)
        texts_add(
            warnings,
            "values: takt cannot read the results of %s instructions, and leaves out %" PRIu64,
            arch->results->unreadable, recorder->unreadable);
    if (recorder->interrupted)
        texts_add(warnings,
                  "values: signals or faults came before %" PRIu64 " of the results could be read",
                  recorder->interrupted);
}

void recorder_write(const struct recorder *recorder, const struct aggregation *aggregation,
                    struct draft *draft)
{
    struct table_writer *table = values_start_writing(draft, &recorder->summary);
    g_autoptr(GByteArray) top = g_byte_array_new();
    for (unsigned i = 0; i < recorder->sites->len; i++) {
        const struct site *site = recorder->sites->pdata[i];
        g_byte_array_set_size(top, 0);
        heavy_hitters_pack_top(&site->heavy_hitters, TOP_VALUES, site->result.bytes, top);
        const struct encoding *encoding = &site->decoded->encoding;
        struct value_source source = {aggregation->object_ids[site->object->number], site->address,
                                      encoding->bytes, encoding->size};
        struct instruction_values values = {
            .type = {site->result.bytes, site->result.lane_bytes, site->result.is_float},
            .executions = site->executions,
            .distinct = site->heavy_hitters.count + site->heavy_hitters.is_capped,
            .is_capped = site->heavy_hitters.is_capped,
            .top = top,
            .sequence = site->sequence,
        };
        values_write(table, &source, &values);
    }
}
