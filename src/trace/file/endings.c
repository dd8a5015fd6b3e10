#include "trace/file/endings.h"

enum {
    ENDINGS_PER_RECORD = 10000
};

void process_endings_write(const struct process_tree *process_tree, property_writer *write,
                           void *context)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = 0; i < process_tree->processes->len; i++) {
        struct ending ending = tree_process(process_tree, i)->ending;
        if (ending.kind == ENDING_UNKNOWN)
            g_string_append(text, " ?");
        else
            g_string_append_printf(text, " %s%d", ending.kind == ENDING_SIGNAL ? "s" : "",
                                   ending.number);
        if ((i + 1) % ENDINGS_PER_RECORD == 0 || i + 1 == process_tree->processes->len) {
            write(context, ENDINGS_KEY, text->str + 1);
            g_string_truncate(text, 0);
        }
    }
}

static bool parse(const char *word, struct ending *ending)
{
    if (strcmp(word, "?") == 0)
        return true;
    bool is_signal = word[0] == 's';
    guint64 number = 0;
    if (!g_ascii_string_to_unsigned(word + is_signal, 10, is_signal,
                                    is_signal ? MAX_SIGNAL : MAX_EXIT_STATUS, &number, NULL))
        return false;
    *ending = (struct ending){is_signal ? ENDING_SIGNAL : ENDING_EXIT, (int)number};
    return true;
}

bool process_endings_read(struct process_tree *process_tree, char *const *values,
                          struct error *error)
{
    for (unsigned process = 0; *values; values++) {
        g_auto(GStrv) words = g_strsplit(*values, " ", 0);
        for (char **word = words; *word; word++, process++) {
            struct ending ending = {0};
            if (!parse(*word, &ending))
                return error_set(error,
                                 "the property '" ENDINGS_KEY "' holds '%.20s', which is not an "
                                 "exit status, a signal such as s11, or ?",
                                 *word);
            if (process < process_tree->processes->len)
                tree_process(process_tree, process)->ending = ending;
        }
    }
    return true;
}
