#include "profile/hermetic.h"

#include "profile/contents.h"
#include "profile/table_reader.h"
#include "profile/table_writer.h"

static const struct table_shape shape = {.name = "hermetic", .columns = "variable TEXT NOT NULL"};

void hermetic_write(struct draft *draft, char *const *environment)
{
    struct table_writer *table = draft_add_table(draft, &shape);
    for (char *const *variable = environment; *variable; variable++) {
        g_autofree char *name = g_strndup(*variable, strcspn(*variable, "="));
        put_text(table, name);
    }
}

static bool read_row(void *context, struct table_reader *row)
{
    GString *names = context;
    const char *name = take_text(row);
    if (name)
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", name);
    return name != NULL;
}

bool hermetic_read(const struct profile *profile, char **variables, struct error *error)
{
    *variables = NULL;
    if (!table_exists(profile->archive, &shape))
        return true;
    GString *names = g_string_new(NULL);
    bool is_read = table_read_shape(profile->archive, &shape, read_row, names, error);
    *variables = g_string_free(names, !is_read);
    return is_read;
}
