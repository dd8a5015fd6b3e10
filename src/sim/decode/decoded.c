#include "sim/decode/decoded.h"

#include "base/arena.h"
#include "base/hot.h"
#include "base/huge_pages.h"
#include "machine/isa/extensions.h"
#include "machine/llvm/instruction_set.h"

#include <glib.h>
#include <string.h>

enum {
    FIRST_SLOT_BITS = 12
};

/* GLib's table would miss the host's caches three times for each instruction of a large program. */
struct slot {
    uint64_t hash;
    struct decoded *decoded; /* NULL if it is free */
};

struct decode_cache {
    struct decoder *decoder;
    struct instruction_set *instruction_set; /* made on first use */
    struct timing_tables tables;
    struct slot *slots;
    unsigned slot_bits;
    size_t count;
    GHashTable *timings; /* so that equal ones are stored once */
    struct arena arena;
    struct glob_memo opcode_matches;
};

static uint64_t hash_encoding(unsigned mode, const uint8_t *bytes, unsigned size)
{
    uint64_t hash = mode << 4 | size;
    for (unsigned i = 0; i < size; i++)
        hash = (hash << 8 | hash >> 56) ^ bytes[i];
    return scatter(hash ^ hash >> 32);
}

static struct slot *next_slot(const struct decode_cache *cache, const struct slot *slot)
{
    return &cache->slots[(size_t)(slot + 1 - cache->slots) & (((size_t)1 << cache->slot_bits) - 1)];
}

static struct slot *first_slot(const struct decode_cache *cache, uint64_t hash)
{
    return &cache->slots[hash >> (64 - cache->slot_bits)];
}

static void double_slots(struct decode_cache *cache)
{
    g_autofree struct slot *old = cache->slots;
    size_t size = (size_t)1 << cache->slot_bits++;
    cache->slots = prefer_huge_pages(g_new0(struct slot, 2 * size), 2 * size * sizeof *old);
    for (size_t i = 0; i < size; i++) {
        if (!old[i].decoded)
            continue;
        struct slot *slot = first_slot(cache, old[i].hash);
        while (slot->decoded)
            slot = next_slot(cache, slot);
        *slot = old[i];
    }
}

static guint hash_timing(gconstpointer key)
{
    const struct timing *timing = key;
    return timing->uses[0].ports * 31 + (guint)timing->latency * 7 + timing->slots;
}

static gboolean timings_equal(gconstpointer first, gconstpointer second)
{
    const struct timing *a = first, *b = second;
    return a->is_modelled == b->is_modelled && a->slots == b->slots && a->latency == b->latency &&
           a->accumulator_latency == b->accumulator_latency && a->slack == b->slack &&
           a->leads == b->leads && a->regions == b->regions && a->use_count == b->use_count &&
           memcmp(a->uses, b->uses, a->use_count * sizeof *a->uses) == 0;
}

struct decode_cache *decode_cache_new(const struct cpu *cpu, struct error *error)
{
    struct decoder *decoder = decoder_new(cpu->arch, cpu->llvm_model, error);
    if (!decoder)
        return NULL;
    struct decode_cache *cache = g_new0(struct decode_cache, 1);
    cache->decoder = decoder;
    cache->slot_bits = FIRST_SLOT_BITS;
    cache->slots = g_new0(struct slot, 1 << FIRST_SLOT_BITS);
    cache->timings = g_hash_table_new(hash_timing, timings_equal);
    if (timing_tables_init(&cache->tables, cpu, decoder, error))
        return cache;
    decode_cache_free(cache);
    return NULL;
}

void decode_cache_free(struct decode_cache *cache)
{
    if (!cache)
        return;
    g_free(cache->slots);
    g_hash_table_destroy(cache->timings);
    arena_free(&cache->arena);
    timing_tables_clear(&cache->tables);
    decoder_free(cache->decoder);
    instruction_set_free(cache->instruction_set);
    g_free(cache);
}

const struct timing_tables *decode_cache_tables(const struct decode_cache *cache)
{
    return &cache->tables;
}

static const struct timing *keep_timing(struct decode_cache *cache, const struct timing *timing)
{
    struct timing *kept = g_hash_table_lookup(cache->timings, timing);
    if (!kept) {
        kept = arena_take(&cache->arena, sizeof *kept);
        *kept = *timing;
        g_hash_table_add(cache->timings, kept);
    }
    return kept;
}

OUT_OF_LINE static struct decoded *decode(struct decode_cache *cache, unsigned mode,
                                          const uint8_t *bytes, unsigned size)
{
    struct encoding encoding = {.size = (uint8_t)size, .mode = mode};
    memcpy(encoding.bytes, bytes, size);
    struct decoded *decoded = arena_take(&cache->arena, sizeof *decoded);
    decoded->encoding = encoding;
    struct raw_instruction raw;
    struct schedule schedule;
    if (decoder_decode(cache->decoder, mode, encoding.bytes, encoding.size, &raw, &schedule) &&
        raw.size == encoding.size) {
        raw.memo = &cache->opcode_matches;
        cache->tables.cpu->arch->interpret(&raw, &decoded->instruction);
        decoded->instruction.opcode = raw.opcode;
    } else {
        schedule = (struct schedule){0};
    }
    struct instruction *instruction = &decoded->instruction;
    instruction->size = encoding.size;
    if ((instruction->loads || instruction->is_masked || instruction->is_wide) &&
        instruction->accesses_vector && !instruction->elements)
        instruction->operand_bytes =
            (uint8_t)decoder_access_bytes(cache->decoder, mode, encoding.bytes, encoding.size);
    /* A broadcast or a conversion moves less than its register holds. */
    if (instruction->is_wide && instruction->operand_bytes)
        instruction->access_bytes = instruction->operand_bytes;
    struct timing timing = timing_of(&cache->tables, instruction, &schedule);
    decoded->timing = keep_timing(cache, &timing);
    return decoded;
}

static const struct decoded *get_in_mode(struct decode_cache *cache, unsigned mode,
                                         const uint8_t *bytes, unsigned size)
{
    size = MIN(size, LONGEST_INSTRUCTION);
    uint64_t hash = hash_encoding(mode, bytes, size);
    struct slot *slot = first_slot(cache, hash);
    for (; slot->decoded; slot = next_slot(cache, slot)) {
        const struct encoding *known = &slot->decoded->encoding;
        if (slot->hash == hash && known->size == size && known->mode == mode &&
            memcmp(known->bytes, bytes, size) == 0)
            return slot->decoded;
    }
    struct decoded *decoded = decode(cache, mode, bytes, size);
    *slot = (struct slot){hash, decoded};
    if (++cache->count >> (cache->slot_bits - 1))
        double_slots(cache);
    return decoded;
}

const struct decoded *decode_cache_get(struct decode_cache *cache, const uint8_t *bytes,
                                       unsigned size)
{
    unsigned mode = arch_guess_mode(cache->tables.cpu->arch, bytes, size, 0);
    return get_in_mode(cache, mode, bytes, size);
}

void decode_cache_expect(const struct decode_cache *cache, unsigned mode,
                         const struct code_run *run)
{
    const uint8_t *bytes = run->bytes;
    for (unsigned i = 0; i < run->count; bytes += run->sizes[i++])
        __builtin_prefetch(first_slot(cache, hash_encoding(mode, bytes, run->sizes[i])));
}

const struct decoded *decode_cache_next(struct decode_cache *cache, struct code_cursor *cursor,
                                        const uint8_t *bytes, unsigned size)
{
    const struct decoded *decoded =
        get_in_mode(cache, cursor->governed ? MODE_GOVERNED : cursor->mode, bytes, size);
    cursor->governed = cursor->governed ? cursor->governed - 1 : decoded->instruction.governs;
    return decoded;
}

const struct decoded *decode_cache_first(struct decode_cache *cache, struct code_cursor *cursor,
                                         const uint8_t *bytes, size_t size)
{
    struct raw_instruction raw;
    struct schedule schedule;
    return decoder_decode(cache->decoder, cursor->mode, bytes, size, &raw, &schedule)
               ? decode_cache_next(cache, cursor, bytes, raw.size)
               : NULL;
}

uint64_t decode_cache_target(struct decode_cache *cache, const struct decoded *branch, uint64_t end)
{
    const struct arch *arch = cache->tables.cpu->arch;
    const struct encoding *code = &branch->encoding;
    uint64_t target =
        arch->linkage && arch->linkage->branch_target
            ? arch->linkage->branch_target(code->bytes, code->size, end)
            : decoder_target(cache->decoder, code->mode, code->bytes, code->size, end - code->size);
    return arch->word_bytes == 4 ? (uint32_t)target : target;
}

unsigned decode_cache_measure(struct decode_cache *cache, const uint8_t *bytes, size_t size)
{
    struct raw_instruction raw;
    struct schedule schedule;
    return decoder_decode(cache->decoder, 0, bytes, size, &raw, &schedule) ? raw.size : 0;
}

struct result decode_cache_result(struct decode_cache *cache, const uint8_t *bytes, unsigned size)
{
    struct raw_instruction raw;
    struct schedule schedule;
    unsigned mode = arch_guess_mode(cache->tables.cpu->arch, bytes, size, 0);
    if (!decoder_decode(cache->decoder, mode, bytes, size, &raw, &schedule) || raw.size != size)
        return (struct result){0};
    return cache->tables.cpu->arch->results->describe(&raw);
}

static bool decode_again(struct decode_cache *cache, const struct decoded *decoded,
                         struct raw_instruction *raw)
{
    const struct encoding *code = &decoded->encoding;
    struct schedule schedule;
    return decoded->instruction.opcode &&
           decoder_decode(cache->decoder, code->mode, code->bytes, code->size, raw, &schedule);
}

struct footprint decode_cache_footprint(struct decode_cache *cache, const struct decoded *decoded)
{
    const struct encoding *code = &decoded->encoding;
    const struct instruction *instruction = &decoded->instruction;
    struct raw_instruction raw;
    if (!decode_again(cache, decoded, &raw))
        return (struct footprint){0};
    unsigned stated =
        instruction->loads || instruction->stores
            ? decoder_access_bytes(cache->decoder, code->mode, code->bytes, code->size)
            : 0;
    return footprint_of(cache->tables.cpu->arch, &raw, instruction, stated);
}

static bool has_feature(const void *set, const char *feature)
{
    return instruction_set_has(set, feature);
}

bool decode_cache_support(struct decode_cache *cache, const struct decoded *decoded,
                          struct support *support, struct error *error)
{
    const struct cpu *cpu = cache->tables.cpu;
    if (!cache->instruction_set)
        cache->instruction_set = instruction_set_new(cpu->arch, cpu->instruction_set, error);
    const struct instruction_set *set = cache->instruction_set;
    const struct encoding *code = &decoded->encoding;
    struct raw_instruction raw;
    *support = (struct support){0};
    if (set && decode_again(cache, decoded, &raw)) {
        support->extension =
            extension_missing(cpu->arch, &raw, (struct extension_test){has_feature, set});
        support->is_lacking = support->extension ||
                              !instruction_set_decodes(set, code->mode, code->bytes, code->size);
    }
    return set != NULL;
}
