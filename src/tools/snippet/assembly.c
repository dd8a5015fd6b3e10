#include "tools/snippet/code.h"
#include "tools/snippet/dialect.h"
#include "tools/snippet/inputs.h"

#include <string.h>

/* Between llvm-mca's markers, which become labels named after their lines. */
struct region {
    char *name;
    unsigned first_line, last_line; /* the latter is 0 while it is open */
};

static void region_clear(void *region)
{
    g_free(((struct region *)region)->name);
}

/* x86 puts a constant last, so a symbol there is no part of the address. */
static bool is_constant(const struct instruction *instruction, size_t bytes_to_end)
{
    return bytes_to_end == 4 && glob_matches_any("*mi *mi32 PUSH*i*", instruction->opcode);
}

/* The snippet's code lies at `start` in the assembly. */
static void relocate(struct snippet *snippet, const struct assembly *assembly, size_t start)
{
    unsigned place = 0;
    for (size_t i = 0; i < assembly->relocation_count; i++) {
        size_t offset = assembly->relocations[i].offset - start;
        if (offset >= snippet->bytes->len)
            continue;
        struct snippet_instruction *own =
            &g_array_index(snippet->code, struct snippet_instruction, place);
        for (; own->address + own->decoded->encoding.size <= offset; own++)
            place++;
        const struct instruction *instruction = &own->decoded->instruction;
        if (!is_constant(instruction, own->address + instruction->size - offset))
            own->relocation =
                assembly->relocations[i].target - (instruction->sum.is_relative ? offset : 0);
    }
}

static void take_block(struct snippet_set *set, struct snippet *snippet,
                       const struct assembly *assembly, size_t start, size_t end, bool may_run)
{
    const uint8_t *bytes = assembly->size ? assembly->bytes + start : NULL;
    if (!code_take(set, snippet, assembly->mode, bytes, end - start))
        return;
    relocate(snippet, assembly, start);
    code_judge_branches(set, snippet, may_run);
}

static void add_whole(struct snippet_set *set, const char *name, const struct source *source,
                      bool is_file)
{
    struct assembly assembly;
    if (!dialect_assemble(set, name, source, source->text, &assembly))
        return;
    if (is_file && !assembly.size) {
        fail_empty_file(set, source);
        return;
    }
    struct snippet *snippet = snippet_context_add(set, name, LANGUAGE_ASSEMBLY);
    if (assembly.relocation_count)
        snippet->why_not_runnable = "it names a symbol that is not one of its own labels";
    take_block(set, snippet, &assembly, 0, assembly.size, true);
}

void add_assembly(struct snippet_set *set, const char *text)
{
    struct source *source = source_new("--asm", text);
    add_whole(set, text, source, false);
    source_unref(source);
}

/* An end without a name closes the latest region that is open. */
static bool close_region(GArray *regions, const char *name, unsigned line)
{
    for (unsigned i = regions->len; i-- > 0;) {
        struct region *region = &g_array_index(regions, struct region, i);
        if (!region->last_line && (!*name || strcmp(name, region->name) == 0)) {
            region->last_line = line;
            return true;
        }
    }
    return false;
}

/* Copies the text with a label for each marker. Returns the line of a stray end, or 0. */
static unsigned mark_regions(const char *text, GString *marked, GArray *regions)
{
    g_autoptr(GRegex) marker =
        g_regex_new("^(.*?)(?:#|//|/\\*|;)\\s*LLVM-MCA-(BEGIN|END)\\b\\s*(.*?)\\s*(?:\\*/)?\\s*$",
                    G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    g_auto(GStrv) lines = g_strsplit_set(text, "\n", -1);
    for (unsigned line = 1; lines[line - 1]; line++) {
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(marker, lines[line - 1], 0, &match)) {
            g_string_append_printf(marked, "%s\n", lines[line - 1]);
            continue;
        }
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        g_string_append_printf(marked, "%s; takt_line_%u:\n", parts[1], line);
        if (g_ascii_strcasecmp(parts[2], "BEGIN") == 0) {
            struct region region = {g_strdup(parts[3]), line, 0};
            g_array_append_val(regions, region);
        } else if (!close_region(regions, parts[3], line)) {
            return line;
        }
    }
    return 0;
}

static bool find_line(const struct snippet_set *set, unsigned line, size_t *offset)
{
    g_autofree char *label = g_strdup_printf("takt_line_%u", line);
    return assembler_label(set->snippet_context->assembler, label, offset);
}

static void add_region(struct snippet_set *set, const struct source *file,
                       const struct region *region, const struct assembly *whole)
{
    g_autofree char *place = g_strdup_printf("%s:%u", file->name, region->first_line);
    struct snippet *snippet =
        snippet_context_add(set, *region->name ? region->name : place, LANGUAGE_ASSEMBLY);
    size_t start, end = whole->size;
    if (!find_line(set, region->first_line, &start) ||
        (region->last_line && !find_line(set, region->last_line, &end)) || end < start) {
        snippet_context_fail_at(snippet, file, region->first_line, 0,
                                "the region does not lie within one section of code");
        return;
    }
    take_block(set, snippet, whole, start, end, false);
}

void add_assembly_file(struct snippet_set *set, struct source *file)
{
    g_autoptr(GString) marked = g_string_new(NULL);
    g_autoptr(GArray) regions = g_array_new(false, false, sizeof(struct region));
    g_array_set_clear_func(regions, region_clear);
    unsigned stray = mark_regions(file->text, marked, regions);
    struct assembly assembly;
    if (stray)
        snippet_context_fail_at(snippet_context_add(set, file->name, LANGUAGE_ASSEMBLY), file,
                                stray, 0, "this ends a region that is not open");
    else if (!regions->len)
        add_whole(set, file->name, file, true);
    else if (dialect_assemble(set, file->name, file, marked->str, &assembly))
        for (unsigned i = 0; i < regions->len; i++)
            add_region(set, file, &g_array_index(regions, struct region, i), &assembly);
}

void add_asm_file(struct snippet_set *set, struct source *file)
{
    g_autofree char *text = dialect_without_comments(file->text);
    struct source *bare = source_new(file->name, text);
    add_assembly_file(set, bare);
    source_unref(bare);
}
