#include "machine/cpu/shipped.h"

#include <glib.h>

const struct shipped_file *shipped_find(const char *name)
{
    for (const struct shipped_file *file = shipped_files; file->name; file++)
        if (g_ascii_strcasecmp(file->name, name) == 0)
            return file;
    return NULL;
}
