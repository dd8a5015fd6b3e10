#include "record/block_numbers.h"

#include "base/arena.h"

#include <glib.h>

/* A digest stands for the block, whose bytes would take several times the room. */
struct entry {
    uint32_t digest[4];
    uint32_t number;
};

struct block_numbers {
    const struct trace_sink *sink;
    GHashTable *entries;
    GChecksum *checksum;
    struct arena arena;
    uint32_t count;
    bool is_shared;
};

static guint hash_entry(const void *entry)
{
    return ((const struct entry *)entry)->digest[0];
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
    numbers->checksum = g_checksum_new(G_CHECKSUM_MD5);
    return numbers;
}

void block_numbers_free(struct block_numbers *numbers)
{
    g_hash_table_unref(numbers->entries);
    g_checksum_free(numbers->checksum);
    arena_free(&numbers->arena);
    g_free(numbers);
}

void block_numbers_share(struct block_numbers *numbers)
{
    numbers->is_shared = true;
}

void block_numbers_skip(struct block_numbers *numbers)
{
    numbers->count++;
}

static void digest(GChecksum *checksum, const struct trace_block *block, struct entry *entry)
{
    const uint64_t place[] = {block->address, block->file_offset, block->count};
    gssize bytes = 0;
    for (unsigned i = 0; i < block->count; i++)
        bytes += block->sizes[i];
    g_checksum_reset(checksum);
    g_checksum_update(checksum, (const guchar *)place, sizeof place);
    g_checksum_update(checksum, block->sizes, block->count);
    g_checksum_update(checksum, block->bytes, bytes);
    g_checksum_update(checksum, (const guchar *)(block->path ? block->path : ""), -1);
    gsize size = sizeof entry->digest;
    g_checksum_get_digest(checksum, (guint8 *)entry->digest, &size);
}

uint32_t block_numbers_get(struct block_numbers *numbers, const struct trace_block *block)
{
    struct entry key = {.number = numbers->count};
    digest(numbers->checksum, block, &key);
    const struct entry *known = g_hash_table_lookup(numbers->entries, &key);
    if (known && numbers->is_shared)
        return known->number;
    if (!known)
        g_hash_table_add(numbers->entries,
                         memcpy(arena_take(&numbers->arena, sizeof key), &key, sizeof key));
    numbers->sink->define_block(numbers->sink->context, block);
    return numbers->count++;
}
