#include "symbols/line_table.h"

#include "symbols/compression.h"
#include "symbols/debug_file.h"
#include "symbols/long_lines.h"
#include "symbols/source_digests.h"
#include "symbols/split_units.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <glib.h>
#include <string.h>

struct unit_range {
    uint64_t start, end;
    Dwarf_Die unit;
};

struct line_table {
    const struct elf_file *file;
    struct elf_file *unpacked; /* if not NULL, it is `file` */
    Dwarf *dwarf;
    struct split_units *split_units;
    void *fixed_lines;
    struct elf_file *shared_file, *shared_unpacked; /* from dwz */
    Dwarf *shared_dwarf;
    GArray *ranges;     /* of struct unit_range, by start */
    GHashTable *paths;  /* from libdw's pointer to a file's name, to its full path */
    GStringChunk *text; /* holds each path once */
    const Dwarf_CU *digested_unit;
    GHashTable *digests; /* that unit's, by path */
    uint64_t recent_start, recent_end;
    struct source_line recent;
};

static int compare_ranges(const void *left, const void *right)
{
    const struct unit_range *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->end > b->end) - (a->end < b->end);
}

/* Linkers move the code that they discard to address 0 or 1, and libdw mixes its lines with those
 * of the unit's real code. Below the address returned, no line is better than a wrong one. */
static uint64_t end_of_discarded_code(Dwarf_Die *unit)
{
    uint64_t highest = 2;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(unit, at, &base, &start, &end)) > 0;)
        if (start <= 1)
            highest = MAX(highest, end);
    return highest;
}

static void index_unit(struct line_table *table, Dwarf_Die *unit)
{
    uint64_t lowest = end_of_discarded_code(unit);
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(unit, at, &base, &start, &end)) > 0;) {
        struct unit_range range = {MAX(start, lowest), end, *unit};
        if (range.start < range.end)
            g_array_append_val(table->ranges, range);
    }
}

/* Asks each unit, as Clang emits no .debug_aranges. */
static bool index_units(struct line_table *table)
{
    Dwarf_CU *unit = NULL;
    Dwarf_Die root;
    int status;
    while ((status = dwarf_get_units(table->dwarf, unit, &unit, NULL, NULL, &root, NULL)) == 0)
        if (root.addr)
            index_unit(table, &root);
    g_array_sort(table->ranges, compare_ranges);
    return status > 0;
}

/* libdw inflates every compressed section when it opens a file, and that is most of the time that
 * a short run spends on libc. It passes over sections that are marked, in memory, as empty. */
static void hide_unused_sections(const struct elf_file *file)
{
    static const char *const unused[] = {".debug_loclists", ".debug_loc",      ".debug_macro",
                                         ".debug_frame",    ".debug_pubnames", ".debug_aranges"};
    for (size_t i = 0; i < G_N_ELEMENTS(unused); i++) {
        GElf_Shdr header;
        Elf_Scn *section = elf_file_section(file, unused[i], &header);
        header.sh_type = SHT_NOBITS;
        if (section)
            gelf_update_shdr(section, &header);
    }
}

static Dwarf *open_dwarf(const struct elf_file *file, struct elf_file **unpacked,
                         struct error *fault)
{
    hide_unused_sections(file);
    if (!compression_unpack_dwarf(file, unpacked, fault))
        return NULL;
    Dwarf *dwarf = dwarf_begin_elf(*unpacked ? (*unpacked)->elf : file->elf, DWARF_C_READ, NULL);
    if (!dwarf) {
        error_set(fault, "cannot read %s: %s", file->path, dwarf_errmsg(-1));
        g_clear_pointer(unpacked, elf_file_close);
    }
    return dwarf;
}

static void open_shared(struct line_table *table, const char *sysroot, struct error *fault)
{
    const char *link;
    const void *build_id;
    table->shared_file = debug_file_find_shared(table->file, table->dwarf, sysroot);
    if (table->shared_file)
        table->shared_dwarf = open_dwarf(table->shared_file, &table->shared_unpacked, fault);
    else if (dwelf_dwarf_gnu_debugaltlink(table->dwarf, &link, &build_id) > 0)
        error_set(fault, "%s, into which dwz moved a part, is missing or from another build", link);
    if (table->shared_dwarf)
        dwarf_setalt(table->dwarf, table->shared_dwarf);
}

struct line_table *line_table_new(const struct elf_file *program, const struct elf_file *file,
                                  const char *sysroot, struct error *fault)
{
    struct elf_file *unpacked;
    Dwarf *dwarf = elf_file_has_dwarf(file) ? open_dwarf(file, &unpacked, fault) : NULL;
    if (!dwarf)
        return NULL;
    if (unpacked)
        file = unpacked;
    struct line_table *table = g_new0(struct line_table, 1);
    table->file = file;
    table->unpacked = unpacked;
    table->dwarf = dwarf;
    table->split_units = split_units_new(program, file, dwarf);
    table->fixed_lines = long_lines_fix(file);
    table->digests = g_hash_table_new(g_str_hash, g_str_equal);
    table->ranges = g_array_new(FALSE, FALSE, sizeof(struct unit_range));
    table->paths = g_hash_table_new(NULL, NULL);
    table->text = g_string_chunk_new(4096);
    open_shared(table, sysroot, fault);
    if (!index_units(table))
        error_set(fault, "cannot read a unit in %s: %s", file->path, dwarf_errmsg(-1));
    return table;
}

void line_table_free(struct line_table *table)
{
    if (!table)
        return;
    split_units_free(table->split_units);
    dwarf_end(table->dwarf);
    dwarf_end(table->shared_dwarf);
    g_free(table->fixed_lines);
    elf_file_close(table->shared_unpacked);
    elf_file_close(table->shared_file);
    elf_file_close(table->unpacked);
    g_array_unref(table->ranges);
    g_hash_table_unref(table->paths);
    g_hash_table_unref(table->digests);
    g_string_chunk_free(table->text);
    g_free(table);
}

static struct unit_range *range_at(const struct line_table *table, uint64_t address)
{
    struct unit_range *ranges = (struct unit_range *)table->ranges->data;
    size_t low = 0, high = table->ranges->len;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (ranges[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low && address < ranges[low - 1].end ? &ranges[low - 1] : NULL;
}

/* Takes out "." and "..", so that a header has one path in all units. Reproducible builds record
 * relative directories, and those paths stay relative. */
static char *tidy_path(const char *path)
{
    static const char anchor[] = "/\001/";
    char *tidy = g_canonicalize_filename(path, anchor);
    if (g_path_is_absolute(path))
        return tidy;
    char *relative = g_strdup(g_str_has_prefix(tidy, anchor) ? tidy + strlen(anchor) : path);
    g_free(tidy);
    return relative;
}

const char *line_table_path(struct line_table *table, Dwarf_Die *unit, const char *name)
{
    char *path = g_hash_table_lookup(table->paths, name);
    if (path)
        return path;
    Dwarf_Attribute attribute;
    const char *directory = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    /* libdw has already put the directory before the names of the files directly in it. */
    bool is_whole = !directory || g_path_is_absolute(name) ||
                    (g_str_has_prefix(name, directory) && name[strlen(directory)] == '/');
    g_autofree char *joined = g_build_filename(is_whole ? "" : directory, name, NULL);
    g_autofree char *tidy = tidy_path(joined);
    path = g_string_chunk_insert_const(table->text, tidy);
    g_hash_table_insert(table->paths, (char *)name, path);
    return path;
}

Dwarf_Die *line_table_unit_at(const struct line_table *table, uint64_t address)
{
    struct unit_range *range = range_at(table, address);
    return range ? &range->unit : NULL;
}

bool line_table_scope(struct line_table *table, Dwarf_Die *unit, Dwarf_Die *scope,
                      struct error *error)
{
    return split_units_find(table->split_units, unit, scope, error);
}

struct digest_reader {
    struct line_table *table;
    Dwarf_Die *unit;
};

static void keep_digest(void *context, const char *name, const uint8_t *md5)
{
    const struct digest_reader *reader = context;
    struct line_table *table = reader->table;
    g_autofree char *hex = build_id_to_hex(md5, MD5_SIZE);
    g_hash_table_insert(table->digests, (char *)line_table_path(table, reader->unit, name),
                        g_string_chunk_insert_const(table->text, hex));
}

const char *line_table_md5(struct line_table *table, const char *path, uint64_t address)
{
    Dwarf_Die *unit = line_table_unit_at(table, address);
    if (!unit)
        return NULL;
    if (unit->cu != table->digested_unit) {
        table->digested_unit = unit->cu;
        g_hash_table_remove_all(table->digests);
        source_digests_each(table->file, unit, keep_digest, &(struct digest_reader){table, unit});
    }
    return g_hash_table_lookup(table->digests, path);
}

/* Where an address falls among the rows of its unit. */
struct position {
    struct unit_range *range;
    Dwarf_Lines *rows;
    size_t count;
    size_t after; /* the first row at a higher address; never 0 */
};

static uint64_t row_address(const struct position *position, size_t index)
{
    Dwarf_Addr address = 0;
    dwarf_lineaddr(dwarf_onesrcline(position->rows, index), &address);
    return address;
}

static bool locate(const struct line_table *table, uint64_t address, struct position *position)
{
    position->range = range_at(table, address);
    if (!position->range ||
        dwarf_getsrclines(&position->range->unit, &position->rows, &position->count) != 0)
        return false;
    size_t low = 0, high = position->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (row_address(position, middle) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    position->after = low;
    return low > 0;
}

static struct source_line row_line(struct line_table *table, const struct position *position,
                                   size_t index)
{
    Dwarf_Line *row = dwarf_onesrcline(position->rows, index);
    const char *name = dwarf_linesrc(row, NULL, NULL);
    bool is_past_the_code = true;
    int line = 0;
    dwarf_lineendsequence(row, &is_past_the_code);
    dwarf_lineno(row, &line);
    if (!name || is_past_the_code || line <= 0)
        return (struct source_line){0};
    return (struct source_line){line_table_path(table, &position->range->unit, name),
                                (unsigned)line};
}

struct source_line line_table_last_at(struct line_table *table, uint64_t address)
{
    if (address >= table->recent_start && address < table->recent_end)
        return table->recent;
    struct position position;
    if (!locate(table, address, &position))
        return (struct source_line){0};
    table->recent = row_line(table, &position, position.after - 1);
    table->recent_start = address;
    table->recent_end = position.range->end;
    if (position.after < position.count)
        table->recent_end = MIN(table->recent_end, row_address(&position, position.after));
    return table->recent;
}

struct source_line line_table_first_at(struct line_table *table, uint64_t address)
{
    struct position position;
    if (!locate(table, address, &position))
        return (struct source_line){0};
    struct source_line first = row_line(table, &position, position.after - 1);
    for (size_t i = position.after; i > 0 && row_address(&position, i - 1) == address; i--) {
        bool is_statement = false;
        dwarf_linebeginstatement(dwarf_onesrcline(position.rows, i - 1), &is_statement);
        struct source_line line = row_line(table, &position, i - 1);
        if (is_statement && line.file)
            first = line;
    }
    return first;
}
