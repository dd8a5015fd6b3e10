/* The records of a code ring.
 * Instruments: trace/live/code_reader.c trace/live/ring_reader.c trace/live/block_numbers.c */
#include "fuzz.h"
#include "trace/format/code.h"
#include "trace/live/code_reader.h"

#include <string.h>

static struct ring *ring; /* NULL unless this target was chosen */

/* Paths are interned, and GLib leaks its old tables of them on purpose. */
int ignores_leaks(void) __asm__("__lsan_is_turned_off");
int ignores_leaks(void)
{
    return ring != NULL;
}

static void append(GByteArray *seed, const union code_record *record)
{
    g_byte_array_append(seed, (const uint8_t *)record,
                        code_record_words(record->header) * sizeof(uint64_t));
}

static void prepare(void)
{
    ring = g_aligned_alloc0(1, RING_BYTES, RING_LINE);
    union code_record mapping = {.mapping = {.path = "/a\\012b (deleted)"}};
    mapping.header.kind = CODE_MAPPING;
    mapping.header.bytes =
        offsetof(struct code_mapping_record, path) + strlen(mapping.mapping.path) + 1;
    union code_record block = {.block = {.count = 2, .data = {1, 1, 0x90, 0xc3}}};
    block.header.kind = CODE_BLOCK;
    block.header.bytes = offsetof(struct code_block_record, data) + 4;
    g_autoptr(GByteArray) seed = g_byte_array_new();
    append(seed, &mapping);
    append(seed, &block);
    fuzz_seed(seed->data, seed->len);
}

static void check_block(void *context, const struct trace_block *block)
{
    (void)context;
    g_assert_true(block->count >= 1 && block->count <= TRACE_MAX_INSTRUCTIONS);
    for (unsigned i = 0; i < block->count; i++)
        g_assert_true(block->sizes[i] >= 1 && block->sizes[i] <= TRACE_MAX_INSTRUCTION_BYTES);
    fuzz_touch(block->path);
}

static void run(const char *input, size_t size)
{
    static const struct trace_sink sink = {.define_block = check_block};
    size_t count = MIN(size / sizeof(uint64_t), RING_WORDS);
    memcpy(ring->words, input, count * sizeof(uint64_t));
    ring->consumed = 0;
    ring->published = count;
    struct block_numbers *numbers = block_numbers_new(&sink);
    struct code_reader *reader = code_reader_new(ring, numbers, NULL);
    code_reader_drain(reader);
    g_assert_true(code_reader_is_damaged(reader) || ring->consumed == count);
    g_autofree uint64_t *renumbered = g_new(uint64_t, count + 1);
    code_reader_renumber(reader, ring->words, count, renumbered);
    code_reader_free(reader);
    block_numbers_free(numbers);
}

FUZZ_TARGET(prepare, run)
