#include "profile/doubts.h"

#include "profile/contents.h"
#include "profile/table_reader.h"
#include "profile/table_writer.h"

static const struct table_shape shape = {.name = "doubts", .columns = "region TEXT"};

void doubts_write(struct draft *draft, const char *region)
{
    put_text(draft_add_table(draft, &shape), region);
}

static bool read_row(void *context, struct table_reader *row)
{
    struct profile *profile = context;
    const char *region = take_text(row);
    if (region)
        g_ptr_array_add(profile->doubted_regions, g_string_chunk_insert(profile->text, region));
    else
        profile->run.is_selection_doubted = true;
    return true;
}

bool doubts_read(struct profile *profile, struct error *error)
{
    if (table_exists(profile->archive, &shape) &&
        !table_read_shape(profile->archive, &shape, read_row, profile, error))
        return false;
    g_ptr_array_add(profile->doubted_regions, NULL);
    profile->run.doubted_regions = (const char *const *)profile->doubted_regions->pdata;
    return true;
}
