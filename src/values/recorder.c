#include "values/recorder.h"

#include "base/hot.h"
#include "profile/values.h"
#include "values/census.h"

#include <inttypes.h>

enum {
    FULL_CENSUSES = 4096, /* all instructions together have room for this many */
    OWN_SEQUENCE = 16,    /* results that each instruction keeps once the run's sequence is full */
    TOP_VALUES = 10,
};

/* An instruction, in all the blocks that hold it. */
struct site {
    const struct code_object *object;
    uint64_t address;
    const struct decoded *decoded;
    struct result result;
    uint64_t executions;
    struct census census;
    GByteArray *sequence;
};

struct recorder {
    struct joiner *joiner;
    GHashTable *known; /* a set of the sites */
    GPtrArray *sites;
    struct census_limits limits;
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
    census_clear(&site->census);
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
                       .census.words = (producer->result.bytes + 7U) / 8};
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
static uint64_t cycle_of(const struct sighting *sighting, unsigned index, size_t *at)
{
    const struct passage *passages = sighting->passages;
    while (*at < sighting->passage_count && passages[*at].uop->instruction < index)
        ++*at;
    if (*at == sighting->passage_count || passages[*at].uop->instruction > index)
        return *at ? passages[*at - 1].done : 0;
    uint64_t cycle = 0;
    for (; *at < sighting->passage_count && passages[*at].uop->instruction == index; ++*at)
        cycle = MAX(cycle, passages[*at].done);
    return cycle;
}

static bool has_room(const struct recorder *recorder, const struct site *site)
{
    uint64_t most = recorder->summary.most_sequence;
    return recorder->results < most || site->executions < MIN(OWN_SEQUENCE, most);
}

static void keep(struct recorder *recorder, struct site *site, struct timed_value timed)
{
    struct values_summary *summary = &recorder->summary;
    if (has_room(recorder, site))
        values_pack_timed(site->sequence, timed, site->result.bytes);
    else
        summary->first_dropped_cycle = MIN(summary->first_dropped_cycle, timed.cycle);
}

static void see(void *context, const struct sighting *sighting)
{
    struct recorder *recorder = context;
    struct joined_block *block = joiner_block(recorder->joiner, sighting->number);
    const struct produced *produced =
        joiner_take(recorder->joiner, sighting->thread, block->producer_count);
    if (!sighting->is_counted)
        return;
    recorder->summary.has_cycles |= sighting->passage_count > 0;
    bool is_early = sighting->passage_count &&
                    sighting->passages[0].dispatch < recorder->summary.first_dropped_cycle;
    size_t passage = 0;
    recorder->unreadable += block->missed;
    for (unsigned i = 0; i < block->producer_count; i++) {
        struct producer *producer = &block->producers[i];
        if (unlikely(producer->is_misread) || !sighting_counts(sighting, producer->index))
            continue;
        if (unlikely(!produced[i].is_known)) {
            bool is_unreadable = producer->result.home == RESULT_UNREADABLE;
            recorder->unreadable += is_unreadable;
            recorder->interrupted += !is_unreadable;
            continue;
        }
        if (unlikely(!producer->note))
            producer->note = find_site(recorder, sighting->block, producer);
        struct site *site = producer->note;
        /* Most results of a long run need no cycle. */
        if (is_early || has_room(recorder, site))
            keep(recorder, site,
                 (struct timed_value){cycle_of(sighting, producer->index, &passage),
                                      sighting->thread, (const uint8_t *)produced[i].value});
        census_add(&site->census, produced[i].value, &recorder->limits);
        site->executions++;
        recorder->results++;
    }
}

struct recorder *recorder_new(struct collector *collector, struct joiner *joiner,
                              uint64_t most_distinct, uint64_t most_sequence)
{
    struct recorder *recorder = g_new(struct recorder, 1);
    *recorder = (struct recorder){
        .joiner = joiner,
        .known = g_hash_table_new(hash_site, sites_equal),
        .sites = g_ptr_array_new_with_free_func(free_site),
        .limits = {most_distinct, MAX(most_distinct, VALUES_DEFAULT_DISTINCT) * FULL_CENSUSES},
        .summary = {.most_distinct = most_distinct,
                    .most_sequence = most_sequence,
                    .first_dropped_cycle = INT64_MAX},
    };
    collector_watch(collector, (struct watcher){.see = see, .context = recorder});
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
        g_ptr_array_add(warnings,
                        g_strdup_printf("values: takt cannot read the results of %s instructions, "
                                        "and leaves out %" PRIu64,
                                        arch->results->unreadable, recorder->unreadable));
    if (recorder->interrupted)
        g_ptr_array_add(warnings, g_strdup_printf("values: signals or faults came before %" PRIu64
                                                  " of the results could be read",
                                                  recorder->interrupted));
}

void recorder_write(const struct recorder *recorder, const struct ledger *ledger,
                    struct draft *draft)
{
    struct table_writer *table = values_start_writing(draft, &recorder->summary);
    g_autoptr(GByteArray) top = g_byte_array_new();
    for (unsigned i = 0; i < recorder->sites->len; i++) {
        const struct site *site = recorder->sites->pdata[i];
        g_byte_array_set_size(top, 0);
        census_pack_top(&site->census, TOP_VALUES, site->result.bytes, top);
        const struct encoding *encoding = &site->decoded->encoding;
        struct value_source source = {ledger->object_ids[site->object->number], site->address,
                                      encoding->bytes, encoding->size};
        struct instruction_values values = {
            .type = {site->result.bytes, site->result.lane_bytes, site->result.is_float},
            .executions = site->executions,
            .distinct = site->census.count + site->census.is_capped,
            .is_capped = site->census.is_capped,
            .top = top,
            .sequence = site->sequence,
        };
        values_write(table, &source, &values);
    }
}
