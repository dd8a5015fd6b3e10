#include "tools/snippet/context.h"

#include "base/temporary.h"

#include <string.h>

struct snippet *snippet_context_add(struct snippet_set *set, const char *name,
                                    enum snippet_language language)
{
    GHashTable *names = set->snippet_context->names;
    name = *name ? name : "(empty)";
    unsigned uses = GPOINTER_TO_UINT(g_hash_table_lookup(names, name)) + 1;
    g_hash_table_insert(names, g_strdup(name), GUINT_TO_POINTER(uses));

    struct snippet *snippet = g_new(struct snippet, 1);
    *snippet = (struct snippet){
        .name = uses > 1 ? g_strdup_printf("%s #%u", name, uses) : g_strdup(name),
        .language = language,
        .code = g_array_new(false, false, sizeof(struct snippet_instruction)),
        .bytes = g_byte_array_new(),
        .is_straight = true,
        .warnings = g_ptr_array_new_with_free_func(g_free),
    };
    g_ptr_array_add(set->snippets, snippet);
    return snippet;
}

const char *snippet_context_file(struct snippet_set *set, const char *ending, const char *contents,
                                 struct error *error)
{
    struct snippet_context *snippet_context = set->snippet_context;
    g_autoptr(GError) cause = NULL;
    if (!snippet_context->folder && !(snippet_context->folder = temporary_folder_new(error)))
        return NULL;
    char *path =
        g_strdup_printf("%s/%u%s", snippet_context->folder, snippet_context->paths->len, ending);
    g_ptr_array_add(snippet_context->paths, path);
    if (!contents ||
        g_file_set_contents_full(path, contents, -1, G_FILE_SET_CONTENTS_NONE, 0600, &cause))
        return path;
    error_set(error, "cannot write a temporary file: %s", cause->message);
    error_advise(error, "set TMPDIR to a folder with room");
    return NULL;
}

bool snippet_fail(struct snippet *snippet, const struct error *error)
{
    if (!snippet->failure) {
        snippet->failure = g_new0(struct snippet_failure, 1);
        snippet->failure->error = *error;
    }
    return false;
}

void snippet_context_fail_file(struct snippet_set *set, const char *path, const struct error *error)
{
    struct snippet *snippet = snippet_context_add(set, path, LANGUAGE_BYTES);
    snippet_fail(snippet, error);
    snippet->failure->names_input = true;
}

bool snippet_context_fail_at(struct snippet *snippet, const struct source *source, unsigned line,
                             unsigned column, const char *message)
{
    struct error error;
    if (!line) {
        error_set(&error, "%s", message);
        return snippet_fail(snippet, &error);
    }
    g_autofree char *text = g_strchomp(g_strdup(source->text));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    unsigned count = g_strv_length(lines);
    /* What is missing from the end of a text is noticed in whatever follows it. */
    if (line > count) {
        line = MAX(count, 1);
        column = G_MAXUINT;
    }
    const char *quoted = count ? lines[line - 1] : "";
    column = MIN(column, strlen(quoted) + 1);
    if (column)
        error_set(&error, "%s:%u:%u: %s", source->name, line, column, message);
    else
        error_set(&error, "%s:%u: %s", source->name, line, message);
    snippet_fail(snippet, &error);
    snippet->failure->line = g_strdelimit(g_strdup(quoted), "\t", ' ');
    snippet->failure->column = column;
    return false;
}
