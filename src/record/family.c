#include "record/family.h"

#include <stdbool.h>

enum {
    LONGEST_COMMAND = 1000
};

static char *join(char *const *arguments)
{
    g_autofree char *whole = g_strjoinv(" ", (char **)arguments);
    return g_strdup_printf("%.*s%s", LONGEST_COMMAND, whole,
                           strlen(whole) > LONGEST_COMMAND ? "..." : "");
}

struct family_member *family_member(const struct family *family, unsigned process)
{
    return &g_array_index(family->processes, struct family_member, process);
}

struct family *family_new(char *const *first_arguments)
{
    struct family *family = g_new0(struct family, 1);
    family->processes = g_array_new(false, false, sizeof(struct family_member));
    struct family_member first = {.command = join(first_arguments)};
    g_array_append_val(family->processes, first);
    return family;
}

void family_free(struct family *family)
{
    if (!family)
        return;
    for (unsigned i = 0; i < family->processes->len; i++)
        g_free(family_member(family, i)->command);
    g_array_unref(family->processes);
    g_free(family->first_loss);
    g_free(family);
}

unsigned family_fork(struct family *family, unsigned parent)
{
    struct family_member child = {.parent = parent,
                                  .command = g_strdup(family_member(family, parent)->command)};
    g_array_append_val(family->processes, child);
    return family->processes->len - 1;
}

void family_exec(struct family *family, unsigned process, char **arguments)
{
    g_free(family_member(family, process)->command);
    family_member(family, process)->command = join(arguments);
    g_strfreev(arguments);
}

void family_lose(struct family *family, const char *reason)
{
    if (family->lost++ == 0)
        family->first_loss = g_strdup(reason);
}
