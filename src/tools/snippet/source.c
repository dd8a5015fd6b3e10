#include "tools/snippet/source.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum {
    LARGEST_FILE_MIB = 64
};

struct source *source_new(const char *name, const char *text)
{
    struct source *source = g_rc_box_new(struct source);
    *source = (struct source){g_strdup(name), g_strdup(text)};
    return source;
}

struct source *source_ref(struct source *source)
{
    return g_rc_box_acquire(source);
}

static void clear(void *source)
{
    g_free(((struct source *)source)->name);
    g_free(((struct source *)source)->text);
}

void source_unref(void *source)
{
    g_rc_box_release_full(source, clear);
}

static bool read_lines(FILE *file, const char *path, GString *text, struct error *error)
{
    for (int c, last = 0; (c = getc(file)) != EOF; last = c) {
        if (c == '\0') {
            error_set(error, "%s is not plain text: it holds zero bytes", path);
            return error_advise(error, "if it is UTF-16, save it as UTF-8");
        }
        if (text->len >> 20 >= LARGEST_FILE_MIB)
            return error_set(error, "%s is larger than %d MiB; split it", path, LARGEST_FILE_MIB);
        if (c != '\n' || last != '\r')
            g_string_append_c(text, c == '\r' ? '\n' : (char)c);
    }
    return !ferror(file) || error_set(error, "cannot read %s: %s", path, strerror(errno));
}

struct source *source_read(const char *path, struct error *error)
{
    static const char mark[] = "\xef\xbb\xbf";
    FILE *file = fopen(path, "re");
    if (!file) {
        error_set(error, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    bool is_read = read_lines(file, path, text, error);
    fclose(file);
    size_t start = g_str_has_prefix(text->str, mark) ? strlen(mark) : 0;
    return is_read ? source_new(path, text->str + start) : NULL;
}
