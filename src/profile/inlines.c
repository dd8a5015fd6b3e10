#include "profile/inlines.h"

#include "profile/contents.h"
#include "profile/sources.h"
#include "profile/table_reader.h"
#include "symbols/names.h"

const struct table_shape inline_functions_shape = {
    .name = "inline_functions",
    .columns = "id INTEGER PRIMARY KEY, symbol TEXT NOT NULL, source INTEGER, line INTEGER",
};
const struct table_shape inline_frames_shape = {
    .name = "inline_frames",
    .columns = "id INTEGER PRIMARY KEY, caller INTEGER, function INTEGER NOT NULL, "
               "call_source INTEGER, call_line INTEGER",
};
const struct table_shape inline_ranges_shape = {
    .name = "inline_ranges",
    .columns = "object INTEGER NOT NULL, address INTEGER NOT NULL, bytes INTEGER NOT NULL, "
               "frame INTEGER NOT NULL",
};

struct range {
    size_t object, frame;
    uint64_t address, bytes;
};

struct inlines {
    const struct profile *profile;
    struct source_records *sources;
    GStringChunk *text;
    GArray *functions; /* of struct inline_function; each is named when first asked for */
    GPtrArray *frames;
    GArray *ranges; /* by object and address */
};

static bool take_source(const struct inlines *inlines, struct table_reader *row, const char **path)
{
    uint64_t id = take_integer(row);
    const struct source_record *record = source_records_with_id(inlines->sources, id);
    *path = record ? record->path : NULL;
    return record || id == 0;
}

static bool read_function(void *context, struct table_reader *row)
{
    struct inlines *inlines = context;
    uint64_t id = take_integer(row);
    const char *symbol = take_text(row);
    struct inline_function function = {0};
    if (id != inlines->functions->len + 1 || !symbol || !take_source(inlines, row, &function.file))
        return false;
    function.symbol = g_string_chunk_insert(inlines->text, symbol);
    function.line = (unsigned)take_integer(row);
    g_array_append_val(inlines->functions, function);
    return true;
}

/* A caller comes before its callees, so no chain is endless. */
static bool read_frame(void *context, struct table_reader *row)
{
    struct inlines *inlines = context;
    uint64_t id = take_integer(row), caller = take_integer(row);
    size_t function;
    struct inline_frame frame;
    if (id != inlines->frames->len + 1 || caller >= id ||
        !take_index(row, inlines->functions->len, &function) ||
        !take_source(inlines, row, &frame.call_file))
        return false;
    frame.call_line = (unsigned)take_integer(row);
    frame.function = &g_array_index(inlines->functions, struct inline_function, function);
    frame.caller = caller ? inlines->frames->pdata[caller - 1] : NULL;
    g_ptr_array_add(inlines->frames, g_memdup2(&frame, sizeof frame));
    return true;
}

static bool starts_after(const struct range *range, size_t object, uint64_t address)
{
    return range->object != object ? range->object > object : range->address > address;
}

static bool read_range(void *context, struct table_reader *row)
{
    struct inlines *inlines = context;
    GArray *ranges = inlines->ranges;
    struct range range;
    if (!take_index(row, inlines->profile->run.object_count, &range.object))
        return false;
    range.address = take_integer(row);
    range.bytes = take_integer(row);
    if (!take_index(row, inlines->frames->len, &range.frame) ||
        (ranges->len && starts_after(&g_array_index(ranges, struct range, ranges->len - 1),
                                     range.object, range.address)))
        return false;
    g_array_append_val(ranges, range);
    return true;
}

bool inlines_are_recorded(const struct profile *profile)
{
    return table_exists(profile->archive, &inline_ranges_shape);
}

struct inlines *inlines_read(struct profile *profile, struct error *error)
{
    struct inlines *inlines = g_new0(struct inlines, 1);
    inlines->profile = profile;
    inlines->text = g_string_chunk_new(65536);
    inlines->functions = g_array_new(FALSE, FALSE, sizeof(struct inline_function));
    inlines->frames = g_ptr_array_new_with_free_func(g_free);
    inlines->ranges = g_array_new(FALSE, FALSE, sizeof(struct range));
    if (!inlines_are_recorded(profile))
        return inlines;
    const struct archive *archive = profile->archive;
    inlines->sources = source_records_read(profile, error);
    if (inlines->sources &&
        table_read_shape(archive, &inline_functions_shape, read_function, inlines, error) &&
        table_read_shape(archive, &inline_frames_shape, read_frame, inlines, error) &&
        table_read_shape(archive, &inline_ranges_shape, read_range, inlines, error))
        return inlines;
    inlines_free(inlines);
    return NULL;
}

void inlines_free(struct inlines *inlines)
{
    if (!inlines)
        return;
    g_array_unref(inlines->ranges);
    g_ptr_array_unref(inlines->frames);
    g_array_unref(inlines->functions);
    g_string_chunk_free(inlines->text);
    source_records_free(inlines->sources);
    g_free(inlines);
}

static const struct inline_frame *named(struct inlines *inlines, const struct inline_frame *frame)
{
    for (const struct inline_frame *link = frame; link; link = link->caller) {
        if (link->function->name)
            continue;
        g_autofree char *name = name_demangle(link->function->symbol);
        ((struct inline_function *)link->function)->name =
            g_string_chunk_insert(inlines->text, name);
    }
    return frame;
}

const struct inline_frame *inlines_at(struct inlines *inlines, const struct profile_object *object,
                                      uint64_t address)
{
    const struct range *ranges = (const struct range *)inlines->ranges->data;
    size_t index = (size_t)(object - inlines->profile->run.objects);
    size_t low = 0, high = inlines->ranges->len;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (starts_after(&ranges[middle], index, address))
            high = middle;
        else
            low = middle + 1;
    }
    const struct range *range = low ? &ranges[low - 1] : NULL;
    if (!range || range->object != index || address - range->address >= range->bytes)
        return NULL;
    return named(inlines, inlines->frames->pdata[range->frame]);
}
