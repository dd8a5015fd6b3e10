#include "trace/live/block_numbers.h"

#include "base/arena.h"
#include "base/hot.h"

#include <glib.h>

/* A digest stands for the block, whose bytes would take several times the room. */
struct entry {
    uint64_t digest[2];
    uint32_t number;
};

struct block_numbers {
    const struct trace_sink *sink;
    GHashTable *entries;
    GPtrArray *unshared; /* entries that nothing could ask for yet; NULL once something can */
    struct arena arena;
    uint32_t count;
};

static guint hash_entry(const void *entry)
{
    return (guint)((const struct entry *)entry)->digest[0];
}

static gboolean entries_equal(const void *first, const void *second)
{
    const struct entry *a = first, *b = second;
    return memcmp(a->digest, b->digest, sizeof a->digest) == 0;
}

struct block_numbers *block_numbers_new(const struct trace_sink *sink)
{
    struct block_numbers *numbers = g_new0(struct block_numbers, 1);
    numbers->sink = sink;
    numbers->entries = g_hash_table_new(hash_entry, entries_equal);
    numbers->unshared = g_ptr_array_new();
    return numbers;
}

void block_numbers_free(struct block_numbers *numbers)
{
    g_hash_table_unref(numbers->entries);
    g_clear_pointer(&numbers->unshared, g_ptr_array_unref);
    arena_free(&numbers->arena);
    g_free(numbers);
}

void block_numbers_share(struct block_numbers *numbers)
{
    g_autoptr(GPtrArray) entries = g_steal_pointer(&numbers->unshared);
    /* Backwards, so that the first of equal blocks stays. */
    for (unsigned i = entries ? entries->len : 0; i-- > 0;)
        g_hash_table_add(numbers->entries, entries->pdata[i]);
}

void block_numbers_skip(struct block_numbers *numbers)
{
    numbers->count++;
}

/* Three Feistel rounds: they lose none of the 128 bits, and spread the word over all of them. */
static void stir(uint64_t *digest, uint64_t word)
{
    digest[0] ^= word;
    for (unsigned round = 0; round < 3; round++) {
        uint64_t mixed = scatter(digest[0] ^ digest[0] >> 31) + round + 1;
        uint64_t next = digest[1] + (mixed ^ mixed >> 32);
        digest[1] = digest[0];
        digest[0] = next;
    }
}

static void stir_bytes(uint64_t *digest, const void *bytes, size_t size)
{
    stir(digest, size);
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + at, MIN(size - at, sizeof word));
        stir(digest, word);
    }
}

static struct entry entry_of(const struct trace_block *block, uint32_t number)
{
    struct entry entry = {.number = number};
    size_t bytes = 0;
    for (unsigned i = 0; i < block->count; i++)
        bytes += block->sizes[i];
    stir(entry.digest, block->address);
    stir(entry.digest, block->file_offset);
    stir_bytes(entry.digest, block->sizes, block->count);
    stir_bytes(entry.digest, block->bytes, bytes);
    stir_bytes(entry.digest, block->path, block->path ? strlen(block->path) : 0);
    return entry;
}

uint32_t block_numbers_get(struct block_numbers *numbers, const struct trace_block *block)
{
    struct entry key = entry_of(block, numbers->count);
    const struct entry *known = g_hash_table_lookup(numbers->entries, &key);
    if (known)
        return known->number;
    struct entry *entry = memcpy(arena_take(&numbers->arena, sizeof key), &key, sizeof key);
    if (numbers->unshared)
        g_ptr_array_add(numbers->unshared, entry);
    else
        g_hash_table_add(numbers->entries, entry);
    numbers->sink->define_block(numbers->sink->context, block);
    return numbers->count++;
}
