#include "views/analysis/annotation.h"

#include "machine/llvm/disassembler.h"
#include "profile/annotated_code.h"
#include "symbols/names.h"
#include "views/analysis/report.h"

#include <string.h>

enum {
    LONGEST_CONTEXT = 5 /* lines without code between two that have some */
};

struct annotator {
    struct disassembler *disassembler;
    struct code_index *code;
    struct inlines *inlines;
    struct source_shelf *shelf;
};

struct owned_annotation {
    struct annotation annotation;
    GArray *lines; /* of struct annotated_line */
    GPtrArray *files;
    GStringChunk *text;
};

struct annotator *annotator_new(struct profile *profile, size_t cpu, const char *const *directories,
                                struct error *error)
{
    struct annotator *annotator = g_new0(struct annotator, 1);
    annotator->disassembler = disassembler_for(profile_run(profile), error);
    if (annotator->disassembler)
        annotator->code = code_index_read(profile, cpu, error);
    if (annotator->code)
        annotator->inlines = inlines_read(profile, error);
    if (annotator->inlines)
        annotator->shelf = source_shelf_new(profile, directories, error);
    if (annotator->shelf)
        return annotator;
    annotator_free(annotator);
    return NULL;
}

void annotator_free(struct annotator *annotator)
{
    if (!annotator)
        return;
    source_shelf_free(annotator->shelf);
    inlines_free(annotator->inlines);
    code_index_free(annotator->code);
    disassembler_free(annotator->disassembler);
    g_free(annotator);
}

bool annotator_finds_inlined(struct annotator *annotator, const struct profile_row *function,
                             const char *name)
{
    g_autoptr(GArray) code = code_index_instructions(annotator->code, function->function);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < code->len; i++) {
        uint64_t address = g_array_index(code, struct indexed_instruction, i).address;
        const struct inline_frame *frame =
            inlines_at(annotator->inlines, function->object, address);
        for (; frame; frame = frame->caller)
            if (g_hash_table_add(seen, (void *)frame->function) &&
                name_means(name, frame->function->symbol))
                return true;
    }
    return false;
}

/* A direct branch's last operand is the address that it goes to. */
static const char *target_of(const struct annotator *annotator, const struct profile_object *object,
                             const struct indexed_instruction *instruction, const char *text)
{
    const char *operand = strrchr(text, ' ');
    if (!instruction->costs.metrics[METRIC_BRANCHES] || !operand ||
        !g_str_has_prefix(operand, " 0x"))
        return NULL;
    const struct profile_function *target =
        code_index_function_at(annotator->code, object, g_ascii_strtoull(operand, NULL, 16));
    return target ? target->name : NULL;
}

static struct annotated_line describe(struct annotator *annotator, struct owned_annotation *owned,
                                      const struct indexed_instruction *instruction)
{
    char id[16];
    g_snprintf(id, sizeof id, "i%u", instruction->number);
    const char *text = disassembler_text(annotator->disassembler, instruction->bytes,
                                         instruction->size, instruction->address);
    struct annotated_line line = {
        .kind = ANNOTATED_INSTRUCTION,
        .text = g_string_chunk_insert(owned->text, text),
        .file = instruction->file ? source_shelf_file(annotator->shelf, instruction->file) : NULL,
        .line = instruction->line,
        .inlined = inlines_at(annotator->inlines, owned->annotation.function->object,
                              instruction->address),
        .id = g_string_chunk_insert(owned->text, id),
        .target = target_of(annotator, owned->annotation.function->object, instruction, text),
        .address = instruction->address,
        .bytes = instruction->size,
        .executions = instruction->costs.metrics[METRIC_INSTRUCTIONS],
        .costs = instruction->costs,
    };
    if (line.file && !g_ptr_array_find(owned->files, line.file, NULL))
        g_ptr_array_add(owned->files, (void *)line.file);
    return line;
}

/* The function's own file comes first, and code without a line last. */
static int in_source_order(const void *left, const void *right, void *own_path)
{
    const struct annotated_line *a = left, *b = right;
    if (a->file == b->file)
        return (a->line > b->line) - (a->line < b->line);
    if (!a->file || !b->file)
        return a->file ? -1 : 1;
    if (g_strcmp0(a->file->path, own_path) == 0)
        return -1;
    return g_strcmp0(b->file->path, own_path) == 0 ? 1 : g_strcmp0(a->file->path, b->file->path);
}

static void add_source(GArray *lines, const struct source_file *file, unsigned number,
                       const struct inline_frame *inlined)
{
    struct annotated_line line = {
        .kind = ANNOTATED_SOURCE,
        .text = file ? source_file_line(file, number) : NULL,
        .file = file,
        .line = number,
        .inlined = inlined,
    };
    g_array_append_val(lines, line);
}

static void add_context(GArray *lines, const struct annotated_line *before,
                        const struct annotated_line *after)
{
    if (!after->file || before->file != after->file ||
        after->line - before->line > LONGEST_CONTEXT + 1)
        return;
    for (unsigned line = before->line + 1; line < after->line; line++)
        if (source_file_line(after->file, line))
            add_source(lines, after->file, line, NULL);
}

static void add_gap(GArray *lines, uint64_t start, uint64_t end)
{
    struct annotated_line gap = {.kind = ANNOTATED_GAP, .address = start, .bytes = end - start};
    if (start < end)
        g_array_append_val(lines, gap);
}

static void add_to_source(struct annotated_line *source, const struct annotated_line *instruction)
{
    source->executions = MAX(source->executions, instruction->executions);
    costs_add(&source->costs, &instruction->costs);
}

static void interleave(struct owned_annotation *owned, const GArray *instructions,
                       enum annotation_order order)
{
    const struct profile_function *function = owned->annotation.function->function;
    bool is_by_address = order == ANNOTATION_BY_ADDRESS, has_source = owned->files->len > 0;
    GArray *lines = owned->lines;
    guint source = 0;
    const struct annotated_line *previous = NULL;
    for (guint i = 0; i < instructions->len; i++) {
        const struct annotated_line *next = &g_array_index(instructions, struct annotated_line, i);
        if (is_by_address && (previous || function->bytes))
            add_gap(lines, previous ? previous->address + previous->bytes : function->address,
                    next->address);
        if (has_source &&
            (!previous || previous->file != next->file || previous->line != next->line ||
             (is_by_address && previous->inlined != next->inlined))) {
            if (previous && !is_by_address)
                add_context(lines, previous, next);
            source = lines->len;
            add_source(lines, next->file, next->line, is_by_address ? next->inlined : NULL);
        }
        if (has_source)
            add_to_source(&g_array_index(lines, struct annotated_line, source), next);
        g_array_append_val(lines, *next);
        previous = next;
    }
    if (is_by_address && previous && function->bytes)
        add_gap(lines, previous->address + previous->bytes, function->address + function->bytes);
}

struct annotation *annotation_new(struct annotator *annotator, const struct profile_row *function,
                                  enum annotation_order order)
{
    struct owned_annotation *owned = g_new0(struct owned_annotation, 1);
    owned->annotation.function = function;
    owned->lines = g_array_new(FALSE, FALSE, sizeof(struct annotated_line));
    owned->files = g_ptr_array_new();
    owned->text = g_string_chunk_new(4096);

    g_autoptr(GArray) code = code_index_instructions(annotator->code, function->function);
    g_autoptr(GArray) instructions =
        g_array_sized_new(FALSE, FALSE, sizeof(struct annotated_line), code->len);
    for (guint i = 0; i < code->len; i++) {
        struct annotated_line line =
            describe(annotator, owned, &g_array_index(code, struct indexed_instruction, i));
        g_array_append_val(instructions, line);
    }
    if (order == ANNOTATION_BY_SOURCE)
        g_array_sort_with_data(instructions, in_source_order, (char *)function->file);
    interleave(owned, instructions, order);

    owned->annotation.lines = (const struct annotated_line *)owned->lines->data;
    owned->annotation.line_count = owned->lines->len;
    owned->annotation.files = (const struct source_file *const *)owned->files->pdata;
    owned->annotation.file_count = owned->files->len;
    return &owned->annotation;
}

void annotation_free(struct annotation *annotation)
{
    struct owned_annotation *owned = (struct owned_annotation *)annotation;
    if (!owned)
        return;
    g_array_unref(owned->lines);
    g_ptr_array_unref(owned->files);
    g_string_chunk_free(owned->text);
    g_free(owned);
}
