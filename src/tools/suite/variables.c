#include "tools/suite/variables.h"

#include "base/texts.h"
#include "trace/command/choice.h"
#include "trace/live/hermetic.h"
#include "trace/live/sysroot.h"

#include <glib.h>

/* The names of those that bear on a hermetic job. */
static char **passed_names(void)
{
    g_auto(GStrv) kept = hermetic_kept_names();
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_strv_builder_add_many(names, HERMETIC_KEEP, SYSROOT_VARIABLE, TRACER_VARIABLE, NULL);
    for (char **name = kept; *name; name++)
        if (**name && !strchr(*name, '='))
            g_strv_builder_add(names, *name);
    return g_strv_builder_end(names);
}

static bool names_session(const char *name)
{
    static const char *const prefixes[] = {"SSH_", "SLURM", "PARALLEL_", "XDG_SESSION_"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(name, prefixes[i]))
            return true;
    return false;
}

char *variables_digest(bool is_hermetic, bool is_remote)
{
    g_auto(GStrv) passed = passed_names();
    g_auto(GStrv) names = g_listenv();
    qsort((void *)names, g_strv_length(names), sizeof *names, texts_compare);
    g_autoptr(GString) all = g_string_new(NULL);
    for (char **name = names; *name; name++)
        if (g_strv_contains((const char *const *)passed, *name) ||
            !(is_hermetic || (is_remote && names_session(*name))))
            g_string_append_printf(all, "%s=%s%c", *name, g_getenv(*name), 0);
    return all->len ? g_compute_checksum_for_data(G_CHECKSUM_SHA256, (guchar *)all->str, all->len)
                    : NULL;
}

char *ticket_field(const char *text)
{
    return g_uri_escape_string(text, "/=:", false);
}

/* A name alone stands for one that is unset. */
static void add_variable(GString *ticket, const char *name)
{
    const char *value = g_getenv(name);
    g_autofree char *variable = g_strconcat(name, value ? "=" : NULL, value, NULL);
    g_autofree char *field = ticket_field(variable);
    g_string_append_printf(ticket, " %s", field);
}

char *ticket_without_folder(const char *key)
{
    g_autofree char *field = ticket_field(key);
    GString *ticket = g_string_new(field);
    add_variable(ticket, "PATH");
    g_auto(GStrv) names = passed_names();
    for (char **name = names; *name; name++)
        add_variable(ticket, *name);
    return g_string_free(ticket, false);
}

static void adopt(const char *field)
{
    g_auto(GStrv) parts = g_strsplit(field, "=", 2);
    if (parts[0] && parts[1])
        g_setenv(parts[0], parts[1], true);
    else
        g_unsetenv(field);
}

bool ticket_read(FILE *stream, char **folder, char **key, struct error *error)
{
    g_autofree char *line = NULL;
    ssize_t length = getline(&line, &(size_t){0}, stream);
    bool is_whole = length > 0 && line[length - 1] == '\n';
    g_auto(GStrv) fields = g_strsplit(is_whole ? g_strchomp(line) : "", " ", -1);
    for (char **field = fields; is_whole && *field; field++) {
        g_autofree char *escaped = *field;
        *field = g_uri_unescape_string(escaped, NULL);
        is_whole = *field != NULL;
        if (!is_whole)
            *field = g_steal_pointer(&escaped);
    }
    if (!is_whole || g_strv_length(fields) < 2 || !g_path_is_absolute(fields[0])) {
        error_set(error, "no job came on stdin");
        return error_advise(error, "a backend must pass its stdin on, which `ssh -n` does not");
    }
    *folder = g_strdup(fields[0]);
    *key = g_strdup(fields[1]);
    for (char **field = fields + 2; *field; field++)
        adopt(*field);
    return true;
}
