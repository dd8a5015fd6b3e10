#include "symbols/dwarf_package.h"

#include "symbols/compression.h"
#include "symbols/elf_image.h"

#include <string.h>

enum part {
    PART_INFO,
    PART_ABBREVIATIONS,
    PART_RANGES,
    PART_STRING_OFFSETS,
    PART_STRINGS,
    PART_INDEX,
    PART_COUNT
};

static const struct {
    const char *name;
    uint32_t column; /* DW_SECT_*; 0 if units share the section */
} parts[PART_COUNT] = {
    [PART_INFO] = {".debug_info.dwo", 1},
    [PART_ABBREVIATIONS] = {".debug_abbrev.dwo", 3},
    [PART_RANGES] = {".debug_rnglists.dwo", 8}, /* in version 2, which has none, 8 is macros */
    [PART_STRING_OFFSETS] = {".debug_str_offsets.dwo", 6},
    [PART_STRINGS] = {".debug_str.dwo", 0},
    [PART_INDEX] = {".debug_cu_index", 0},
};

/* The index has a header of four words. Then come each slot's id, each slot's row, the columns'
 * kinds, the rows of offsets and the rows of sizes. */
enum {
    WORD = 4,
    ID_BYTES = 8,
    HEADER_BYTES = 4 * WORD,
    MAX_COLUMNS = 8,
};

struct dwarf_package {
    struct elf_file *file;
    GBytes *parts[PART_COUNT];
    bool is_dwarf_5;
    uint64_t columns, rows, slots;
};

/* 0 beyond the end. */
static uint64_t number_at(const struct dwarf_package *package, GBytes *bytes, uint64_t offset,
                          unsigned size)
{
    const void *number = bytes ? g_bytes_get_region(bytes, size, offset, 1) : NULL;
    return number ? elf_file_read_number(package->file, number, size) : 0;
}

/* Counts words from the columns' kinds. */
static uint64_t table_word(const struct dwarf_package *package, uint64_t word)
{
    return number_at(package, package->parts[PART_INDEX],
                     HEADER_BYTES + package->slots * (ID_BYTES + WORD) + word * WORD, WORD);
}

static bool read_parts(struct dwarf_package *package, struct error *error)
{
    for (enum part part = 0; part < PART_COUNT; part++)
        if (!compression_read_section(package->file, parts[part].name, &package->parts[part],
                                      error))
            return false;
    GBytes *index = package->parts[PART_INDEX];
    package->is_dwarf_5 = number_at(package, index, 0, 2) == 5;
    uint64_t header[HEADER_BYTES / WORD];
    for (size_t i = 0; i < G_N_ELEMENTS(header); i++)
        header[i] = number_at(package, index, i * WORD, WORD);
    package->columns = header[1];
    package->rows = header[2];
    package->slots = header[3];
    if ((package->is_dwarf_5 || header[0] == 2) && package->columns <= MAX_COLUMNS &&
        package->slots <= g_bytes_get_size(index) / (ID_BYTES + WORD))
        return true;
    return error_set(error, "%s has no sound index of its units", package->file->path);
}

struct dwarf_package *dwarf_package_open(const char *path, struct error *error)
{
    struct dwarf_package *package = g_new0(struct dwarf_package, 1);
    package->file = elf_file_open(path, error);
    if (package->file && read_parts(package, error))
        return package;
    dwarf_package_close(package);
    return NULL;
}

void dwarf_package_close(struct dwarf_package *package)
{
    if (!package)
        return;
    for (enum part part = 0; part < PART_COUNT; part++)
        g_bytes_unref(package->parts[part]);
    elf_file_close(package->file);
    g_free(package);
}

/* From 1; 0 if there is none. */
static uint64_t find_row(const struct dwarf_package *package, uint64_t id)
{
    GBytes *index = package->parts[PART_INDEX];
    uint64_t mask = package->slots - 1, step = (id >> 32 & mask) | 1;
    for (uint64_t probe = 0; probe < package->slots; probe++) {
        uint64_t slot = (id + probe * step) & mask;
        uint64_t row =
            number_at(package, index, HEADER_BYTES + package->slots * ID_BYTES + slot * WORD, WORD);
        if (!row || number_at(package, index, HEADER_BYTES + slot * ID_BYTES, ID_BYTES) == id)
            return row <= package->rows ? row : 0;
    }
    return 0;
}

/* NULL if the unit has none. */
static GBytes *contribution(const struct dwarf_package *package, uint64_t row, enum part part)
{
    GBytes *whole = package->parts[part];
    for (uint64_t column = 0; whole && column < package->columns; column++) {
        uint64_t offset = table_word(package, row * package->columns + column);
        uint64_t size = table_word(package, (package->rows + row) * package->columns + column);
        if (table_word(package, column) == parts[part].column &&
            offset + size <= g_bytes_get_size(whole))
            return g_bytes_new_from_bytes(whole, offset, size);
    }
    return NULL;
}

/* All units share the strings, so a copy of them for each would be quadratic. This takes the
 * unit's own, and numbers them anew. */
static void take_strings(const struct dwarf_package *package, uint64_t row,
                         struct image_section *sections)
{
    g_autoptr(GBytes) old = contribution(package, row, PART_STRING_OFFSETS);
    if (!old || !package->parts[PART_STRINGS])
        return;
    bool is_long = number_at(package, sections[PART_INFO].contents, 0, WORD) == UINT32_MAX;
    unsigned width = is_long ? 2 * WORD : WORD;
    size_t size, all_size;
    const uint8_t *table = g_bytes_get_data(old, &size);
    const char *all = g_bytes_get_data(package->parts[PART_STRINGS], &all_size);
    size_t header = MIN(package->is_dwarf_5 ? (size_t)2 * width : 0, size);
    GByteArray *offsets = g_byte_array_append(g_byte_array_new(), table, (guint)header);
    GString *strings = g_string_new(NULL);
    g_autoptr(GHashTable) moved = g_hash_table_new(NULL, NULL); /* old offsets to new ones */
    for (size_t at = header; at + width <= size; at += width) {
        size_t from = MIN(number_at(package, old, at, width), all_size);
        void *to;
        if (!g_hash_table_lookup_extended(moved, GSIZE_TO_POINTER(from), NULL, &to)) {
            to = GSIZE_TO_POINTER(strings->len);
            g_hash_table_insert(moved, GSIZE_TO_POINTER(from), to);
            if (from < all_size)
                g_string_append_len(strings, all + from,
                                    (gssize)strnlen(all + from, all_size - from));
            g_string_append_c(strings, '\0');
        }
        elf_file_append_number(package->file, offsets, GPOINTER_TO_SIZE(to), width);
    }
    sections[PART_STRING_OFFSETS].contents = g_byte_array_free_to_bytes(offsets);
    sections[PART_STRINGS].contents = g_string_free_to_bytes(strings);
}

struct elf_file *dwarf_package_extract(const struct dwarf_package *package, uint64_t id,
                                       struct error *error)
{
    uint64_t row = find_row(package, id);
    if (!row) {
        error_set(error, "%s lacks a unit of this build", package->file->path);
        return NULL;
    }
    struct image_section sections[PART_INDEX];
    for (enum part part = 0; part < PART_INDEX; part++)
        sections[part] = (struct image_section){
            parts[part].name, part < PART_STRING_OFFSETS ? contribution(package, row, part) : NULL};
    take_strings(package, row, sections);
    return elf_image_new(package->file, sections, G_N_ELEMENTS(sections), error);
}
