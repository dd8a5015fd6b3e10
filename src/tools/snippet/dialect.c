#include "tools/snippet/dialect.h"

#include <string.h>

static char *replace(const char *text, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    return g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
}

char *dialect_without_comments(const char *text)
{
    return replace(text, ";(?![ \t]*LLVM-MCA-).*", "");
}

/* NASM's `dword [rdi]`, MASM's `0FFh`, and GCC's `movsx` from 32 bits. */
static char *respell_intel(const char *text)
{
    g_autofree char *sized = replace(text, "\\b(byte|(?:[dq]|[xyz]mm)?word)[ \t]*\\[", "\\1 ptr [");
    g_autofree char *numbered = replace(sized, "\\b([0-9][0-9a-f]*)h\\b", "0x\\1");
    return replace(numbered, "\\bmovsx([ \t]+r\\w+[ \t]*,[ \t]*(?:e\\w\\w|r\\d+d|dword)\\b)",
                   "movsxd\\1");
}

static const struct arch *arch_that_takes(const struct arch *tried, const char *text)
{
    for (const struct arch *const *arch = arch_all; *arch; arch++) {
        struct error ignored;
        struct assembly assembly;
        struct assembler *assembler = *arch == tried ? NULL : assembler_new(*arch, &ignored);
        bool takes = assembler && assembler_assemble(assembler, text, &assembly, &ignored);
        assembler_free(assembler);
        if (takes)
            return *arch;
    }
    return NULL;
}

static void advise(const struct snippet_set *set, const char *text, struct snippet_failure *failure)
{
    const struct arch *arch = arch_that_takes(set->cpu->arch, text);
    if (arch)
        error_advise(&failure->error,
                     "this is %s code: give --cpu such a CPU from `takt cpus`, or --arch %s",
                     arch->name, arch->name);
    else if (failure->column && strcspn(failure->line, ";") < failure->column - 1)
        error_advise(&failure->error, "`;` starts another instruction; for a comment, use `//`");
}

bool dialect_assemble(struct snippet_set *set, const char *name, const struct source *source,
                      const char *text, struct assembly *assembly)
{
    struct assembler *assembler = set->snippet_context->assembler;
    struct error error, respelt_error;
    if (assembler_assemble(assembler, text, assembly, &error))
        return true;
    unsigned line = assembly->error_line, column = assembly->error_column;
    if (set->cpu->arch == arch_named("x86_64")) {
        g_autofree char *respelt = respell_intel(text);
        if (assembler_assemble(assembler, respelt, assembly, &respelt_error))
            return true;
        /* Respelling keeps the lines, but not the columns. */
        if (assembly->error_line != line || strcmp(error.message, respelt_error.message) != 0) {
            line = assembly->error_line;
            column = 0;
            error = respelt_error;
        }
    }
    struct snippet *snippet = snippet_context_add(set, name, LANGUAGE_ASSEMBLY);
    snippet_context_fail_at(snippet, source, line, column, error.message);
    advise(set, text, snippet->failure);
    return false;
}
