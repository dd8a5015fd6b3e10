#include "tools/snippet/toolchain.h"

#include <stdlib.h>
#include <string.h>

bool toolchain_is_c(const char *path)
{
    return !g_regex_match_simple("\\.([sSoa]|so[.0-9]*)$", path, G_REGEX_RAW, 0);
}

static bool add_words(GStrvBuilder *command, const char *option, const char *text,
                      struct error *error)
{
    g_auto(GStrv) words = NULL;
    g_autoptr(GError) cause = NULL;
    if (g_shell_parse_argv(text, NULL, &words, &cause))
        g_strv_builder_addv(command, (const char **)words);
    else if (cause->code != G_SHELL_ERROR_EMPTY_STRING)
        return error_set(error, "cannot read %s: %s", option, cause->message);
    return true;
}

static bool add_compiler(GStrvBuilder *command, const struct snippet_set *set, struct error *error)
{
    const struct arch *arch = set->cpu->arch;
    const char *chosen = set->request->compiler;
    bool is_cross = arch != arch_of_host();
    if (!chosen || !*chosen) {
        g_autofree char *cross = g_strconcat(arch->gnu_triple, "-gcc", NULL);
        g_strv_builder_add(command, is_cross ? cross : "gcc");
        return true;
    }
    g_autofree char *target = g_strconcat("--target=", arch->gnu_triple, NULL);
    if (!add_words(command, "--cc", chosen, error))
        return false;
    if (is_cross && strstr(chosen, "clang"))
        g_strv_builder_add(command, target);
    return true;
}

static void explain(const char *compiler, const char *log, struct diagnostic *diagnostic,
                    struct error *error)
{
    const GRegexCompileFlags flags = G_REGEX_RAW | G_REGEX_MULTILINE;
    g_autoptr(GRegex) placed = g_regex_new(
        "^(.+?):(\\d+):(\\d*):? (?:fatal )?[eE]rror: (.*?)( \\[-W.*)?$", flags, 0, NULL);
    g_autoptr(GRegex) unplaced = g_regex_new(
        "(undefined (reference|symbol)|cannot find|multiple definition|(?<=[eE]rror: )).*", flags,
        0, NULL);
    g_autoptr(GMatchInfo) place = NULL, complaint = NULL;
    if (g_regex_match(placed, log, 0, &place)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(place);
        g_strlcpy(diagnostic->file, parts[1], sizeof diagnostic->file);
        diagnostic->line = (unsigned)strtoul(parts[2], NULL, 10);
        diagnostic->column = (unsigned)strtoul(parts[3], NULL, 10);
        error_set(error, "%s", parts[4]);
    } else if (g_regex_match(unplaced, log, 0, &complaint)) {
        g_autofree char *line = g_match_info_fetch(complaint, 0);
        error_set(error, "%s: %s", compiler, line);
        if (g_str_has_prefix(line, "undefined"))
            error_advise(error, "give its file with --with, or its library with --cflags");
    } else {
        error_set(error, "%s failed%s%.*s", compiler, *log ? ": " : "", (int)strcspn(log, "\n"),
                  log);
    }
}

static bool run(const struct snippet_set *set, GStrvBuilder *command, char **output,
                struct diagnostic *diagnostic, struct error *error)
{
    g_auto(GStrv) words = g_strv_builder_end(command);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C", true);
    g_autofree char *log = NULL;
    g_autoptr(GError) cause = NULL;
    int status;
    if (!g_spawn_sync(NULL, words, environment, G_SPAWN_SEARCH_PATH, NULL, NULL, output, &log,
                      &status, &cause)) {
        error_set(error, "cannot run the C compiler: %s", cause->message);
        bool is_cross = set->cpu->arch != arch_of_host();
        g_autofree char *triple = g_strdelimit(g_strdup(set->cpu->arch->gnu_triple), "_", '-');
        return error_advise(error, "install the package gcc%s%s, or name a compiler with --cc",
                            is_cross ? "-" : "", is_cross ? triple : "");
    }
    if (status != 0)
        explain(words[0], log, diagnostic, error);
    return status == 0;
}

char *toolchain_compile(struct snippet_set *set, const struct recipe *recipe, const char *source,
                        struct diagnostic *diagnostic, struct error *error)
{
    *diagnostic = (struct diagnostic){0};
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    const char *path = snippet_context_file(set, ".c", source, error);
    if (!path || !add_compiler(command, set, error))
        return NULL;
    /* Distributions differ in the hardening that they turn on. */
    g_strv_builder_add_many(command, "-O2", "-fno-stack-protector", "-U_FORTIFY_SOURCE",
                            "-Werror=implicit-function-declaration", NULL);
    if (!strstr(recipe->flags, "-mcpu="))
        g_strv_builder_add(command, set->cpu->arch->harness->baseline);
    for (unsigned i = 0; i < recipe->prelude->len; i++) {
        const struct source *file = recipe->prelude->pdata[i];
        g_autofree char *folder = g_path_get_dirname(file->name);
        g_strv_builder_add_many(command, "-iquote", folder, NULL);
    }
    if (!add_words(command, "--cflags", recipe->flags, error))
        return NULL;
    /* Hidden symbols give a shared object the code that a program would have. */
    g_strv_builder_add_many(command, "-iquote", ".", "-fPIC", "-fvisibility=hidden", "-fno-lto",
                            "-g0", "-fdiagnostics-color=never", "-S", "-o", "-", path, NULL);
    g_autofree char *assembly = NULL;
    if (run(set, command, &assembly, diagnostic, error))
        return g_steal_pointer(&assembly);
    if (strcmp(diagnostic->file, path) == 0)
        *diagnostic = (struct diagnostic){0};
    return NULL;
}

const char *toolchain_link(struct snippet_set *set, const struct recipe *recipe,
                           const char *assembly, const char *driver, struct error *error)
{
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    const char *input = snippet_context_file(set, ".s", assembly, error);
    const char *output = input ? snippet_context_file(set, driver ? "" : ".so", NULL, error) : NULL;
    if (!output || !add_compiler(command, set, error))
        return NULL;
    g_strv_builder_add_many(command, input, "-o", output, "-Wl,-z,now,-z,defs", NULL);
    if (driver) {
        const char *main = snippet_context_file(set, ".c", driver, error);
        if (!main)
            return NULL;
        g_strv_builder_add_many(command, main, "-no-pie", NULL);
    } else {
        g_strv_builder_add_many(command, "-shared", "-Wl,-Bsymbolic", NULL);
    }
    if (recipe) {
        const GPtrArray *files = set->request->with_files;
        for (unsigned i = 0; i < files->len; i++)
            if (!toolchain_is_c(files->pdata[i]))
                g_strv_builder_add(command, files->pdata[i]);
        if (!add_words(command, "--cflags", recipe->flags, error))
            return NULL;
        g_strv_builder_add(command, "-lm");
    }
    g_autofree char *ignored = NULL;
    struct diagnostic diagnostic;
    return run(set, command, &ignored, &diagnostic, error) ? output : NULL;
}
