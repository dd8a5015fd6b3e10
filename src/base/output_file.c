#include "base/output_file.h"

#include "base/paths.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool output_head_has(const GString *head, const char *text)
{
    return memmem(head->str, head->len, text, strlen(text)) != NULL;
}

bool output_kind_is_at(const struct output_kind *kind, const char *path)
{
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    g_autoptr(GString) head = g_string_sized_new(OUTPUT_HEAD_BYTES);
    g_string_set_size(head, fread(head->str, 1, OUTPUT_HEAD_BYTES, file));
    (void)fclose(file);
    return kind->recognises(head);
}

bool output_file_may_replace(const struct output_file *output, struct error *error)
{
    struct stat status;
    if (output->is_forced || stat(output->path, &status) != 0)
        return true;
    bool holds_data = S_ISBLK(status.st_mode) || (S_ISREG(status.st_mode) && status.st_size > 0);
    if (!holds_data || output_kind_is_at(output->kind, output->path))
        return true;
    if (access(output->path, R_OK) != 0)
        error_set(error, "will not replace '%s', which cannot be read to see whether it is %s",
                  output->path, output->kind->name);
    else
        error_set(error, "will not replace '%s', which is not %s", output->path,
                  output->kind->name);
    return error_advise(error, "choose another name, or give --force to replace it");
}

bool output_file_check(const struct output_file *output, struct error *error)
{
    return output_file_may_replace(output, error) && atomic_file_can_write(output->path, error);
}

bool output_file_spares(const struct output_file *output, const char *input, const char *what,
                        struct error *error)
{
    if (!path_is_same_file(output->path, input))
        return true;
    error_set(error, "writing '%s' would replace %s", output->path, what);
    return error_advise(error, "choose another file for the output");
}

/* The work may have taken hours. */
static void keep_aside(const struct atomic_file *file, struct error *error)
{
    g_autofree char *aside = g_strconcat(file->target, ".takt-XXXXXX", NULL);
    int descriptor = g_mkstemp(aside);
    if (descriptor < 0)
        return;
    close(descriptor);
    if (rename(file->temporary, aside) == 0)
        error_advise(error, "it was written while takt ran; takt's own output is in '%s'", aside);
    else
        unlink(aside);
}

bool output_file_commit(const struct output_file *output, struct atomic_file *file,
                        struct error *error)
{
    /* The path may be a link, and lead elsewhere by now. */
    struct output_file target = *output;
    target.path = file->target;
    if (file->target && !output_file_may_replace(&target, error)) {
        keep_aside(file, error);
        return false;
    }
    int failure = atomic_file_commit(file);
    return !failure || atomic_file_explain(output->path, failure, error);
}

bool output_file_write(const struct output_file *output, const void *data, size_t size,
                       struct error *error)
{
    struct atomic_file file;
    int failure = atomic_file_open(&file, output->path);
    if (!failure)
        failure = atomic_file_close(&file, data, size);
    bool is_written = failure ? atomic_file_explain(output->path, failure, error)
                              : output_file_commit(output, &file, error);
    atomic_file_clear(&file);
    return is_written;
}
