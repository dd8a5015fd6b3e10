#include "views/export/code.h"

#include "machine/llvm/disassembler.h"

#include <stdlib.h>
#include <string.h>

static int compare_callees(const void *left, const void *right)
{
    const struct placed_call *const *a = left, *const *b = right;
    return ((*a)->edge->callee > (*b)->edge->callee) - ((*a)->edge->callee < (*b)->edge->callee);
}

static void group(struct export_code *code, const struct export_source *source)
{
    g_autoptr(GHashTable) by_function = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < code->function_count; i++) {
        code->functions[i].instructions = g_ptr_array_new();
        code->functions[i].calls = g_ptr_array_new_with_free_func(g_free);
        g_hash_table_insert(by_function, (void *)source->functions->rows[i].function,
                            code->functions[i].instructions);
    }
    for (size_t i = 0; i < code->rows->count; i++) {
        struct profile_row *row = &code->rows->rows[i];
        g_ptr_array_add(g_hash_table_lookup(by_function, row->function), row);
    }
    for (size_t i = 0; i < source->tree->edge_count; i++) {
        struct placed_call call = {.edge = &source->tree->edges[i]};
        g_ptr_array_add(code->functions[call.edge->caller].calls, g_memdup2(&call, sizeof call));
    }
}

/* Where an unconditional direct branch goes; 0 for any other instruction. */
static uint64_t target_of(struct disassembler *disassembler, const struct profile_row *row)
{
    static const char *const mnemonics[] = {"call", "callq", "jmp", "bl", "b", NULL};
    g_auto(GStrv) words = g_strsplit_set(
        disassembler_text(disassembler, row->code, row->code_size, row->address), " \t", -1);
    guint count = g_strv_length(words);
    if (count < 2 || !g_strv_contains(mnemonics, words[count - 2]))
        return 0;
    char *end;
    uint64_t target = strtoull(words[count - 1], &end, 16);
    return *end ? 0 : target;
}

static void find_sites(struct function_code *function, const struct export_source *source,
                       struct disassembler *disassembler)
{
    g_autoptr(GHashTable) by_entry = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < function->calls->len; i++) {
        struct placed_call *call = function->calls->pdata[i];
        const struct profile_row *callee = &source->functions->rows[call->edge->callee];
        if (callee->object == source->functions->rows[call->edge->caller].object)
            g_hash_table_insert(by_entry, (void *)&callee->function->address, call);
    }
    bool has_branches = metric_set_has(source->run->modelled, METRIC_BRANCHES);
    for (guint i = 0; i < function->instructions->len && g_hash_table_size(by_entry); i++) {
        const struct profile_row *row = function->instructions->pdata[i];
        if (has_branches && !row->costs.metrics[METRIC_BRANCHES])
            continue;
        uint64_t target = target_of(disassembler, row);
        struct placed_call *call = target ? g_hash_table_lookup(by_entry, &target) : NULL;
        if (call && call->edge->calls == row->costs.metrics[METRIC_INSTRUCTIONS])
            call->site = row;
    }
}

struct export_code *export_code_read(const struct export_source *source, struct error *error)
{
    struct profile_rows *rows =
        profile_read_rows(source->profile, 0, PROFILE_BY_INSTRUCTION, error);
    if (!rows)
        return NULL;
    const struct arch *arch = arch_named(source->run->arch);
    if (!arch)
        error_set(error, "the profile is for %s, which this takt does not know", source->run->arch);
    struct disassembler *disassembler = arch ? disassembler_new(arch, error) : NULL;
    if (!disassembler) {
        profile_rows_free(rows);
        return NULL;
    }
    struct export_code *code = g_new0(struct export_code, 1);
    code->rows = rows;
    code->function_count = source->functions->count;
    code->functions = g_new0(struct function_code, code->function_count);
    group(code, source);
    for (size_t i = 0; i < code->function_count; i++) {
        g_ptr_array_sort(code->functions[i].calls, compare_callees);
        find_sites(&code->functions[i], source, disassembler);
    }
    disassembler_free(disassembler);
    return code;
}

void export_code_free(struct export_code *code)
{
    for (size_t i = 0; i < code->function_count; i++) {
        g_ptr_array_unref(code->functions[i].instructions);
        g_ptr_array_unref(code->functions[i].calls);
    }
    g_free(code->functions);
    profile_rows_free(code->rows);
    g_free(code);
}

const struct profile_row *export_code_site(const struct export_code *code, size_t caller,
                                           size_t callee)
{
    const GPtrArray *calls = code->functions[caller].calls;
    if (calls->len == 0)
        return NULL;
    const struct placed_call *key = &(struct placed_call){&(struct call_edge){.callee = callee}, 0};
    const struct placed_call *const *found =
        bsearch(&key, calls->pdata, calls->len, sizeof(void *), compare_callees);
    return found ? (*found)->site : NULL;
}
