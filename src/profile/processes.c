#include "profile/processes.h"

#include "profile/table_reader.h"
#include "profile/table_writer.h"

static const struct table_shape shape = {
    "processes", "id INTEGER PRIMARY KEY, parent INTEGER NOT NULL, command TEXT NOT NULL", false};

void processes_write(struct draft *draft, const struct recording *recording)
{
    if (!recording->process_count)
        return;
    struct table_writer *table = draft_add_table(draft, &shape);
    for (size_t i = 0; i < recording->process_count; i++) {
        put_integer(table, i);
        put_integer(table, recording->processes[i].parent);
        put_text(table, recording->processes[i].command);
    }
}

struct reading {
    struct row_builder *builder;
    GArray *processes; /* of struct recorded_process */
};

static bool read_process(void *context, struct table_reader *row)
{
    struct reading *reading = context;
    uint64_t id = take_integer(row);
    struct recorded_process process = {.parent = (unsigned)take_integer(row)};
    const char *command = take_text(row);
    process.command = row_builder_text(reading->builder, "%s", command ? command : "");
    g_array_append_val(reading->processes, process);
    return id + 1 == reading->processes->len;
}

bool processes_label_threads(struct row_builder *builder, struct error *error)
{
    const struct archive *archive = builder->profile->archive;
    if (!table_exists(archive, &shape))
        return true;
    g_autoptr(GArray) processes = g_array_new(false, false, sizeof(struct recorded_process));
    if (!table_read_shape(archive, &shape, read_process, &(struct reading){builder, processes},
                          error))
        return false;
    for (guint i = 0; i < builder->rows->len; i++) {
        struct profile_row *row = row_builder_at(builder, i);
        if (row->process >= processes->len)
            return archive_damaged(archive, error, "a thread is of no process");
        row->owner = g_array_index(processes, struct recorded_process, row->process);
    }
    return true;
}
