/* Usage: takt-manuals FOLDER
 * Writes man1/, takt.bash, takt.zsh and commands.md there. */
#include "manuals.h"

GPtrArray *shown_options(const struct command *command)
{
    GPtrArray *options = command_options(command);
    for (guint i = options->len; i-- > 0;)
        if (!((const struct command_option *)options->pdata[i])->help)
            g_ptr_array_remove_index(options, i);
    return options;
}

/* Empties `text`. */
static bool save(const char *folder, const char *name, GString *text)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GError) error = NULL;
    if (!g_file_set_contents(path, text->str, (gssize)text->len, &error))
        fprintf(stderr, "takt-manuals: %s\n", error->message);
    g_string_truncate(text, 0);
    return !error;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*write)(GString *out);
    } files[] = {{"man1/takt.1", write_man_overview},
                 {"commands.md", write_reference},
                 {"takt.bash", write_bash},
                 {"takt.zsh", write_zsh}};
    if (argc != 2) {
        fputs("usage: takt-manuals FOLDER\n", stderr);
        return STATUS_USAGE;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        files[i].write(text);
        if (!save(argv[1], files[i].name, text))
            return STATUS_ERROR;
    }
    for (const struct command *const *command = commands; *command; command++) {
        g_autofree char *name = g_strdup_printf("man1/takt-%s.1", (*command)->name);
        write_man_page(text, *command);
        if (!save(argv[1], name, text))
            return STATUS_ERROR;
    }
    return STATUS_OK;
}
