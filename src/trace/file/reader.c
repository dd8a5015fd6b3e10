#include "trace/file/reader.h"

#include "base/paths.h"
#include "trace/file/records.h"
#include "trace/qemu/qemu_warnings.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

enum {
    MAX_PROPERTY_BYTES = 16 << 20 /* more than Linux lets a command have */
};

struct trace_reader {
    struct trace_source source;
    char *name;
    FILE *file;
    uint32_t version;
    struct record record; /* the next to be played */
    uint64_t record_offset, offset;
    GPtrArray *properties;
    size_t property_bytes;
};

static bool refuse_record(const struct trace_reader *reader, struct error *error)
{
    return error_set(error, "%s is not a valid trace: at byte %" PRIu64 ", %s", reader->name,
                     reader->record_offset, error->message);
}

static bool take(struct trace_reader *reader, void *bytes, size_t size, struct error *error)
{
    size_t taken = fread(bytes, 1, size, reader->file);
    reader->offset += taken;
    if (taken == size)
        return true;
    if (ferror(reader->file))
        return error_set(error, "cannot read %s: %s", reader->name, strerror(errno));
    error_set(error, "%s is truncated: it stops after %" PRIu64 " bytes, without an end record",
              reader->name, reader->offset);
    return error_advise(error, "its writer was stopped, or it was not copied whole");
}

static bool take_record(struct trace_reader *reader, struct error *error)
{
    struct record_start start;
    reader->record_offset = reader->offset;
    if (!take(reader, &start, sizeof start, error))
        return false;
    if (start.bytes > TRACE_FILE_LARGEST_RECORD) {
        error_set(error, "a record has %u bytes, and the limit is %d", start.bytes,
                  TRACE_FILE_LARGEST_RECORD);
        return refuse_record(reader, error);
    }
    reader->record.kind = start.kind;
    reader->record.size = start.bytes;
    ((char *)reader->record.data)[start.bytes] = '\0';
    return take(reader, reader->record.data, start.bytes, error);
}

static bool keep_property(struct trace_reader *reader, struct error *error)
{
    const char *text = reader->record.data;
    if (!strchr(text, '=') || strlen(text) != reader->record.size)
        return error_set(error, "a property is not KEY=VALUE");
    reader->property_bytes += reader->record.size;
    if (reader->property_bytes > MAX_PROPERTY_BYTES)
        return error_set(error, "its properties pass the limit of %d bytes", MAX_PROPERTY_BYTES);
    g_ptr_array_add(reader->properties, g_strdup(text));
    return true;
}

/* Goes to the next record that is not a property. */
static bool advance(struct trace_reader *reader, struct error *error)
{
    while (take_record(reader, error)) {
        if (reader->record.kind != RECORD_PROPERTY)
            return true;
        if (!keep_property(reader, error))
            return refuse_record(reader, error);
    }
    return false;
}

static bool read_start(struct trace_reader *reader, struct error *error)
{
    struct file_start start = {0};
    bool is_whole = take(reader, &start, sizeof start, error);
    if (ferror(reader->file))
        return false;
    if (!reader->offset)
        return error_set(error, "%s is empty, and so is not a takt trace", reader->name);
    if (memcmp(start.magic, TRACE_FILE_MAGIC, MIN(reader->offset, sizeof start.magic)) != 0) {
        error_set(error, "%s is not a takt trace", reader->name);
        return error_advise(error, "`takt run --save-trace` writes one; if this one is compressed, "
                                   "pipe it to `--trace -` through its decompressor");
    }
    if (!is_whole)
        return false;
    if (start.version > TRACE_FILE_VERSION) {
        error_set(error, "%s is a trace of version %u, newer than the %d that this takt reads",
                  reader->name, start.version, TRACE_FILE_VERSION);
        return error_advise(error, "use a newer takt");
    }
    reader->version = start.version;
    return start.version ||
           error_set(error, "%s is not a valid trace: there is no version 0", reader->name);
}

static bool read_first_properties(struct trace_reader *reader, struct trace_setting *setting,
                                  struct error *error)
{
    return setting_read(setting, reader->properties, error) &&
           (reader->version == 1 ||
            capabilities_read(&reader->source.capabilities, reader->properties, error));
}

static bool read_end(struct trace_reader *reader, struct error *error)
{
    struct trace_source *source = &reader->source;
    if (reader->record.size || getc(reader->file) != EOF)
        return error_set(error, "more follows the end record");
    warnings_read(source->warnings, reader->properties);
    if (!ending_read(&source->result, source->process_tree, reader->properties, error))
        return false;
    if (source->result.qemu_version[0])
        source->setting.tracer = TRACER_QEMU;
    qemu_review_release(source);
    return true;
}

static bool run(struct trace_source *source, const struct trace_request *request,
                struct error *error)
{
    struct trace_reader *reader = (struct trace_reader *)source;
    struct player *player = player_new(source, request);
    bool is_sound = true;
    while (is_sound && reader->record.kind != RECORD_END && !*request->has_enough)
        is_sound = (player_play(player, &reader->record, error) || refuse_record(reader, error)) &&
                   advance(reader, error);
    player_free(player);
    source->result.had_enough = *request->has_enough;
    return is_sound &&
           (*request->has_enough || read_end(reader, error) || refuse_record(reader, error));
}

static void close_source(struct trace_source *source)
{
    struct trace_reader *reader = (struct trace_reader *)source;
    if (reader->file != stdin)
        fclose(reader->file);
    g_ptr_array_unref(reader->properties);
    g_free(reader->record.data);
    g_free(reader->name);
}

static bool check_output(const struct trace_source *source, const struct output_file *output,
                         struct error *error)
{
    const struct trace_reader *reader = (const struct trace_reader *)source;
    if (!path_is_same_file(output->path, reader->file == stdin ? "/dev/stdin" : reader->name))
        return true;
    error_set(error, "the profile would replace the trace %s", output->path);
    return error_advise(error, "choose another file with -o");
}

struct trace_source *file_source_open(const struct source_options *options, const char *path,
                                      struct error *error)
{
    bool is_stdin = g_str_equal(path, "-");
    FILE *file = is_stdin ? stdin : fopen(path, "re");
    if (!file) {
        error_set(error, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    struct trace_reader *reader = g_new0(struct trace_reader, 1);
    reader->source =
        (struct trace_source){.run = run, .close = close_source, .check_output = check_output};
    reader->name = g_strdup(is_stdin ? "stdin" : path);
    reader->file = file;
    reader->record.data = g_malloc(TRACE_FILE_LARGEST_RECORD + 1);
    reader->properties = g_ptr_array_new_with_free_func(g_free);
    struct trace_setting setting = {0};
    bool is_open = read_start(reader, error) && advance(reader, error) &&
                   (read_first_properties(reader, &setting, error) || refuse_record(reader, error));
    if (options->sysroot) {
        g_free(setting.sysroot);
        setting.sysroot = g_strdup(options->sysroot);
    }
    if (setting.sysroot && !setting.sysroot[0])
        g_clear_pointer(&setting.sysroot, g_free);
    trace_source_init(&reader->source, setting);
    if (is_open)
        return &reader->source;
    trace_source_close(&reader->source);
    return NULL;
}
