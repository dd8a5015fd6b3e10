#include "tools/snippet/harness.h"

#include "tools/snippet/c_source.h"
#include "tools/snippet/code.h"
#include "tools/snippet/toolchain.h"

#include <string.h>

/* It catches signals so that QEMU neither prints a message nor dumps a core. */
static const char driver[] =
    "#undef _GNU_SOURCE\n"
    "#define _GNU_SOURCE\n"
    "#include <fcntl.h>\n"
    "#include <signal.h>\n"
    "#include <stdlib.h>\n"
    "#include <unistd.h>\n"
    "void " SNIPPET_ENTRY "(unsigned long iterations);\n"
    "static const char *path;\n"
    "static void record(int number, siginfo_t *info, void *context) {\n"
    "    unsigned long long crash[] = {number, (unsigned long)info->si_addr};\n"
    "    (void)context;\n"
    "    _exit(write(open(path, O_WRONLY | O_CREAT, 0600), crash, sizeof crash) < 0);\n"
    "}\n"
    "int main(int count, char **words) {\n"
    "    static const int fatal[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT, SIGALRM};\n"
    "    static char room[1 << 17];\n"
    "    static struct sigaction action;\n"
    "    stack_t stack = {room, 0, sizeof room};\n"
    "    unsigned i;\n"
    "    path = words[count - 1];\n"
    "    action.sa_sigaction = record;\n"
    "    action.sa_flags = SA_SIGINFO | SA_ONSTACK;\n"
    "    sigaltstack(&stack, 0);\n"
    "    for (i = 0; i < sizeof fatal / sizeof *fatal; i++)\n"
    "        sigaction(fatal[i], &action, 0);\n"
    "    sigprocmask(SIG_SETMASK, &action.sa_mask, 0);\n"
    "    dup2(1, 2);\n"
    "    alarm(strtoul(words[2], 0, 10));\n"
    "    " SNIPPET_ENTRY "(strtoul(words[1], 0, 10));\n"
    "    _exit(" G_STRINGIFY(HARNESS_FINISHED) ");\n"
                                               "}\n";

static void append_bytes(GString *text, const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        g_string_append_printf(text, ".byte %u\n", bytes[i]);
}

static bool append_setups(GString *text, struct snippet_set *set, struct error *error)
{
    const GPtrArray *setups = set->request->setups;
    for (unsigned i = 0; i < setups->len && !set->snippet_context->has_c; i++) {
        struct assembly assembly;
        if (!assembler_assemble(set->snippet_context->assembler, setups->pdata[i], &assembly,
                                error))
            return error_set(error, "--setup:%u:%u: %s", assembly.error_line, assembly.error_column,
                             error->message);
        if (assembly.relocation_count)
            return error_set(error, "--setup names a symbol that is not one of its own labels");
        append_bytes(text, assembly.bytes, assembly.size);
    }
    return true;
}

static char *wrap_block(struct snippet_set *set, const struct snippet *snippet, unsigned copies,
                        struct error *error)
{
    const struct arch_harness *target = set->cpu->arch->harness;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text,
                    ".section .note.GNU-stack, \"\", %%progbits\n"
                    ".bss\n.balign 4096\n.skip %d\ntakt_middle: .skip %d\n"
                    ".text\n%s.globl " SNIPPET_ENTRY "\n.type " SNIPPET_ENTRY
                    ", %%function\n" SNIPPET_ENTRY ":\n%s",
                    SNIPPET_SCRATCH_BYTES / 2, SNIPPET_SCRATCH_BYTES / 2,
                    code_mode(snippet) ? target->second_mode : "", target->entry);
    if (!append_setups(text, set, error))
        return NULL;
    g_string_append_printf(text, ".balign 64\ntakt_top:\n.rept %u\n", copies);
    append_bytes(text, snippet->bytes->data, snippet->bytes->len);
    g_string_append_printf(text, ".endr\ntakt_latch:\n%stakt_done:\n%s", target->loop,
                           target->exit);
    return g_strdup(text->str);
}

/* The assembler makes the copies, so that each has its own offsets to constants and globals. The
 * loop starts at the label that the last line before takt_done names. */
static char *repeat_loop(const char *assembly, unsigned copies, struct error *error)
{
    g_autoptr(GRegex) branch = g_regex_new("(\\S+)\\s+takt_done:", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *label =
        g_regex_match(branch, assembly, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
    g_autofree char *definition = g_strconcat("\n", label, ":", NULL);
    const char *top = strstr(assembly, definition), *latch = strstr(assembly, "takt_latch:");
    if (!label || !top || !latch || top > latch) {
        error_set(error, "cannot find the loop in the compiler's assembly; try another --cc");
        return NULL;
    }
    top += strlen(definition);
    g_autofree char *body = g_strndup(top, (size_t)(latch - top));
    /* A label can be defined only once, so the last copy keeps them. */
    g_autoptr(GRegex) labels = g_regex_new("^\\.L\\w+:", G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *bare = g_regex_replace_literal(labels, body, -1, 0, "", 0, NULL);
    if (!copies)
        return g_strdup_printf("%.*s\n%s", (int)(top - assembly), assembly, latch);
    return g_strdup_printf("%.*s\n.rept %u\n%s\n.endr\n%s%s", (int)(top - assembly), assembly,
                           copies - 1, bare, body, latch);
}

static char *assembly_of(struct snippet_set *set, const struct snippet *snippet, unsigned copies,
                         struct error *error)
{
    const struct recipe *recipe = snippet->recipe;
    if (!recipe)
        return wrap_block(set, snippet, copies, error);
    if (copies == 1)
        return g_strdup(recipe->assembly);
    if (snippet->is_straight)
        return repeat_loop(recipe->assembly, copies, error);
    g_assert(copies == 0);
    g_autofree char *source = c_source(set->cpu->arch, recipe, false);
    struct diagnostic diagnostic;
    return toolchain_compile(set, recipe, source, &diagnostic, error);
}

const char *snippet_harness(struct snippet_set *set, const struct snippet *snippet, unsigned copies,
                            struct error *error)
{
    if (snippet->why_not_runnable) {
        error_set(error, "it cannot be run, as %s", snippet->why_not_runnable);
        return NULL;
    }
    g_autofree char *assembly = assembly_of(set, snippet, copies, error);
    return assembly ? toolchain_link(set, snippet->recipe, assembly, NULL, error) : NULL;
}

const char *harness_program(struct snippet_set *set, const struct snippet *snippet,
                            struct error *error)
{
    g_autofree char *assembly = assembly_of(set, snippet, 1, error);
    return assembly ? toolchain_link(set, snippet->recipe, assembly, driver, error) : NULL;
}
