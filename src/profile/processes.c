#include "profile/processes.h"

#include "profile/contents.h"
#include "profile/table_reader.h"
#include "profile/table_writer.h"

static const struct table_shape shape = {
    "processes", "id INTEGER PRIMARY KEY, parent INTEGER NOT NULL, command TEXT NOT NULL", false};

static const struct table_shape endings_shape = {
    "process_endings",
    "process INTEGER NOT NULL REFERENCES processes, is_signal INTEGER NOT NULL, "
    "number INTEGER NOT NULL",
    false};

void processes_write(struct draft *draft, const struct recording *recording)
{
    if (!recording->process_count)
        return;
    struct table_writer *table = draft_add_table(draft, &shape);
    struct table_writer *endings = draft_add_table(draft, &endings_shape);
    for (size_t i = 0; i < recording->process_count; i++) {
        const struct recorded_process *process = &recording->processes[i];
        put_integer(table, i);
        put_integer(table, process->parent);
        put_text(table, process->command);
        if (process->ending.kind == ENDING_UNKNOWN)
            continue;
        put_integer(endings, i);
        put_integer(endings, process->ending.kind == ENDING_SIGNAL);
        put_integer(endings, (uint64_t)process->ending.number);
    }
}

struct reading {
    struct profile *profile;
    GArray *processes; /* of struct recorded_process */
};

static bool read_process(void *context, struct table_reader *row)
{
    struct reading *reading = context;
    uint64_t id = take_integer(row);
    struct recorded_process process = {.parent = (unsigned)take_integer(row)};
    const char *command = take_text(row);
    process.command = g_string_chunk_insert_const(reading->profile->text, command ? command : "");
    g_array_append_val(reading->processes, process);
    return id + 1 == reading->processes->len;
}

static bool read_ending(void *context, struct table_reader *row)
{
    struct reading *reading = context;
    uint64_t process = take_integer(row);
    bool is_signal = take_integer(row);
    uint64_t number = take_integer(row);
    if (process >= reading->processes->len || number > (is_signal ? MAX_SIGNAL : MAX_EXIT_STATUS))
        return false;
    g_array_index(reading->processes, struct recorded_process, process).ending =
        (struct ending){is_signal ? ENDING_SIGNAL : ENDING_EXIT, (int)number};
    return true;
}

GArray *processes_read(struct profile *profile, struct error *error)
{
    const struct archive *archive = profile->archive;
    g_autoptr(GArray) processes = g_array_new(false, false, sizeof(struct recorded_process));
    struct reading reading = {profile, processes};
    if (table_exists(archive, &shape) &&
        !table_read_shape(archive, &shape, read_process, &reading, error))
        return NULL;
    if (table_exists(archive, &endings_shape) &&
        !table_read_shape(archive, &endings_shape, read_ending, &reading, error))
        return NULL;
    return g_steal_pointer(&processes);
}

bool processes_label_threads(struct row_builder *builder, struct error *error)
{
    const struct archive *archive = builder->profile->archive;
    if (!table_exists(archive, &shape))
        return true;
    g_autoptr(GArray) processes = processes_read(builder->profile, error);
    if (!processes)
        return false;
    for (guint i = 0; i < builder->rows->len; i++) {
        struct profile_row *row = row_builder_at(builder, i);
        if (row->process >= processes->len)
            return archive_damaged(archive, error, "a thread is of no process");
        row->owner = g_array_index(processes, struct recorded_process, row->process);
    }
    return true;
}
