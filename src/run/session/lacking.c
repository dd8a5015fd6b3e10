#include "run/session/lacking.h"

#include "base/texts.h"
#include "machine/llvm/disassembler.h"

#include <inttypes.h>

static void warn(GPtrArray *warnings, const struct cpu *cpu, const char *extensions,
                 uint64_t executions, const struct encoding *example)
{
    struct error ignored; /* the same back end has just decoded it */
    struct disassembler *disassembler = disassembler_new(cpu->arch, &ignored);
    const char *text = disassembler_text(disassembler, example->bytes, example->size, 0);
    texts_add(warnings,
              "%s lacks %s, which %" PRIu64 " of the instructions that ran need, such as %.*s; so "
              "no limit can be judged: choose a --cpu that has them, or rebuild",
              cpu->name, extensions, executions, (int)strcspn(text, " \t"), text);
    disassembler_free(disassembler);
}

static int commonest_first(const void *first, const void *second)
{
    const struct opcode_use *a = first, *b = second;
    if (a->executions != b->executions)
        return a->executions < b->executions ? 1 : -1;
    return g_strcmp0(a->example->instruction.opcode, b->example->instruction.opcode);
}

char *lacking_find(const struct aggregation *aggregation, struct decode_cache *decoder,
                   GPtrArray *warnings)
{
    const struct cpu *cpu = decode_cache_tables(decoder)->cpu;
    /* Elsewhere QEMU itself refuses what the CPU lacks. */
    if (!g_str_equal(cpu->arch->name, "x86_64"))
        return g_strdup("");
    g_autoptr(GPtrArray) extensions = g_ptr_array_new();
    g_autoptr(GList) uses =
        g_list_sort(g_hash_table_get_values(aggregation->opcodes), commonest_first);
    const struct decoded *example = NULL;
    uint64_t executions = 0;
    for (const GList *link = uses; link; link = link->next) {
        const struct opcode_use *use = link->data;
        struct support support;
        struct error ignored; /* the CPU has been loaded already */
        if (!use->executions || !decode_cache_support(decoder, use->example, &support, &ignored) ||
            !support.extension)
            continue;
        if (!g_ptr_array_find_with_equal_func(extensions, support.extension, g_str_equal, NULL))
            g_ptr_array_add(extensions, (char *)support.extension);
        example = example ? example : use->example;
        executions += use->executions;
    }
    g_ptr_array_add(extensions, NULL);
    char *names = g_strjoinv(" ", (char **)extensions->pdata);
    if (example)
        warn(warnings, cpu, names, executions, &example->encoding);
    return names;
}
