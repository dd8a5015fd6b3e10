#include "profile/sampling.h"

#include "profile/contents.h"
#include "profile/table_reader.h"
#include "profile/table_writer.h"

static const struct table_shape shape = {
    .name = "sampling",
    .columns = "windows INTEGER, timed_instructions INTEGER, unseen_instructions INTEGER, "
               "margin INTEGER, is_cold INTEGER",
};

void sampling_write(struct draft *draft, const struct sampling *sampling)
{
    struct table_writer *table = draft_add_table(draft, &shape);
    put_integer(table, sampling->windows);
    put_integer(table, sampling->timed_instructions);
    put_integer(table, sampling->unseen_instructions);
    put_integer(table, sampling->margin);
    put_integer(table, sampling->is_cold);
}

static bool read_row(void *context, struct table_reader *row)
{
    struct sampling *sampling = context;
    sampling->windows = take_integer(row);
    sampling->timed_instructions = take_integer(row);
    sampling->unseen_instructions = take_integer(row);
    sampling->margin = take_integer(row);
    sampling->is_cold = take_integer(row);
    return sampling->margin <= INT64_MAX / 2;
}

bool sampling_read(const struct profile *profile, struct sampling *sampling, struct error *error)
{
    *sampling = (struct sampling){0};
    struct sampling other;
    return table_read_for_cpu(profile->archive, &shape, profile->run.cpus->position, read_row,
                              sampling, &other, error);
}
