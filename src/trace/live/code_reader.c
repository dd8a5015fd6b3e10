#include "trace/live/code_reader.h"

#include "trace/format/code.h"
#include "trace/live/ring_reader.h"

#include <glib.h>

#define DELETED " (deleted)"

struct code_reader {
    struct ring_reader source;
    struct block_numbers *numbers;
    GArray *blocks; /* of uint32_t: the sink's number for each of the process's */
    bool renumbers;
    GPtrArray *paths;   /* by mapping, interned; NULL where it is no real file */
    GHashTable *inodes; /* by path: the inode that was last mapped from there */
    union code_record record;
};

struct code_reader *code_reader_new(struct ring *ring, struct block_numbers *numbers,
                                    const struct code_reader *parent)
{
    struct code_reader *reader = g_new0(struct code_reader, 1);
    reader->source.ring = ring;
    reader->numbers = numbers;
    if (parent) {
        reader->source.damaged = parent->source.damaged;
        reader->blocks = g_array_copy(parent->blocks);
        reader->renumbers = parent->renumbers;
        reader->paths = g_ptr_array_copy(parent->paths, NULL, NULL);
        reader->inodes = g_hash_table_ref(parent->inodes);
    } else {
        reader->blocks = g_array_new(false, false, sizeof(uint32_t));
        reader->paths = g_ptr_array_new();
        reader->inodes = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    }
    return reader;
}

void code_reader_free(struct code_reader *reader)
{
    if (!reader)
        return;
    g_ptr_array_unref(reader->paths);
    g_hash_table_unref(reader->inodes);
    g_array_unref(reader->blocks);
    g_free(reader);
}

/* The kernel shows shared anonymous memory, where JITs put code, as deleted files. */
static bool is_anonymous(const char *path)
{
    return g_str_has_suffix(path, DELETED) &&
           (g_str_has_prefix(path, "/memfd:") || g_str_has_prefix(path, "/SYSV") ||
            g_str_has_prefix(path, "/anon_hugepage ") || g_str_has_prefix(path, "/dev/zero "));
}

static char *path_of(struct code_reader *reader, const struct code_mapping_record *mapping)
{
    if (is_anonymous(mapping->path))
        return NULL;
    g_autoptr(GString) path = g_string_new(mapping->path);
    g_string_replace(path, "\\012", "\n", 0);
    if (g_str_has_suffix(path->str, DELETED)) {
        g_autofree char *former = g_strndup(path->str, path->len - strlen(DELETED));
        const uint64_t *inode = g_hash_table_lookup(reader->inodes, former);
        if (inode && *inode == mapping->inode)
            g_string_assign(path, former);
    }
    char *kept = (char *)g_intern_string(path->str);
    g_hash_table_insert(reader->inodes, kept, g_memdup2(&mapping->inode, sizeof mapping->inode));
    return kept;
}

static bool accept_mapping(struct code_reader *reader, const struct code_mapping_record *mapping)
{
    size_t fixed = offsetof(struct code_mapping_record, path);
    size_t bytes = mapping->header.bytes;
    if (bytes <= fixed || bytes > sizeof *mapping || mapping->path[bytes - fixed - 1] != '\0')
        return false;
    g_ptr_array_add(reader->paths, path_of(reader, mapping));
    return true;
}

static bool has_consistent_sizes(const struct code_block_record *block)
{
    size_t bytes = offsetof(struct code_block_record, data) + block->count;
    if (block->count == 0 || block->count > TRACE_MAX_INSTRUCTIONS)
        return false;
    for (unsigned i = 0; i < block->count; i++) {
        if (block->data[i] == 0 || block->data[i] > TRACE_MAX_INSTRUCTION_BYTES)
            return false;
        bytes += block->data[i];
    }
    return bytes == block->header.bytes;
}

static bool accept_block(struct code_reader *reader, const struct code_block_record *block)
{
    bool is_mapped = block->mapping != CODE_NO_MAPPING;
    if (!has_consistent_sizes(block) || (is_mapped && block->mapping >= reader->paths->len))
        return false;
    const char *path = is_mapped ? reader->paths->pdata[block->mapping] : NULL;
    struct trace_block definition = {
        .address = block->address,
        .path = path,
        .file_offset = path ? block->file_offset : 0,
        .count = block->count,
        .sizes = block->data,
        .bytes = block->data + block->count,
    };
    uint32_t number = block_numbers_get(reader->numbers, &definition);
    reader->renumbers |= number != reader->blocks->len;
    g_array_append_val(reader->blocks, number);
    return true;
}

/* Returns the record's length in words, or 0 if it is damaged. */
static uint64_t read_record(struct code_reader *reader, uint64_t available)
{
    union code_record *record = &reader->record;
    const volatile uint64_t *words = reader->source.ring->words;
    uint64_t position = reader->source.position;

    record->words[0] = words[position % RING_WORDS];
    uint64_t count = code_record_words(record->header);
    if (count > available || count > G_N_ELEMENTS(record->words))
        return 0;
    for (uint64_t i = 1; i < count; i++)
        record->words[i] = words[(position + i) % RING_WORDS];

    if (record->header.kind == CODE_MAPPING)
        return accept_mapping(reader, &record->mapping) ? count : 0;
    return record->header.kind == CODE_BLOCK && accept_block(reader, &record->block) ? count : 0;
}

void code_reader_drain(struct code_reader *reader)
{
    uint64_t available = ring_reader_available(&reader->source, RING_PUBLISHED);
    while (available > 0) {
        uint64_t count = read_record(reader, available);
        if (count == 0) {
            reader->source.damaged = true;
            return;
        }
        ring_reader_advance(&reader->source, count);
        available -= count;
    }
}

bool code_reader_renumbers(const struct code_reader *reader)
{
    return reader->renumbers;
}

void code_reader_renumber(const struct code_reader *reader, const uint64_t *words, size_t count,
                          uint64_t *renumbered)
{
    const volatile uint64_t *shared = words;
    const uint32_t *numbers = (const uint32_t *)reader->blocks->data;
    uint64_t known = reader->blocks->len;
    for (size_t i = 0; i < count; i++) {
        /* Without a branch on the kind of word, which the host could not predict. */
        uint64_t word = shared[i], block_mask = -(uint64_t)trace_is_block(word);
        uint64_t own = trace_payload(word) & block_mask;
        uint64_t number = own < known ? numbers[own] : TRACE_PAYLOAD_MASK;
        renumbered[i] = word ^ ((own ^ number) & block_mask);
    }
}

bool code_reader_is_damaged(const struct code_reader *reader)
{
    return reader->source.damaged;
}
