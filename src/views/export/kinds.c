#include "views/export/kinds.h"

#include "base/paths.h"

#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

static bool is_callgrind(const GString *head)
{
    return g_str_has_prefix(head->str, "# callgrind format\nversion: 1\ncreator: takt ");
}

/* In the message, 0x32 and a length come before each string, and the empty string is first. */
static bool is_pprof(const GString *head)
{
    enum {
        GZIP_WRAPPER = 16
    };
    g_autoptr(GString) message = g_string_sized_new(OUTPUT_HEAD_BYTES);
    z_stream stream = {.next_in = (Bytef *)head->str,
                       .avail_in = (uInt)head->len,
                       .next_out = (Bytef *)message->str,
                       .avail_out = OUTPUT_HEAD_BYTES};
    if (inflateInit2(&stream, MAX_WBITS + GZIP_WRAPPER) != Z_OK)
        return false;
    inflate(&stream, Z_SYNC_FLUSH);
    g_string_set_size(message, stream.total_out);
    inflateEnd(&stream);
    return g_str_equal(message->str, "\x32") && output_head_has(message, "\x32\x0cinstructions") &&
           output_head_has(message, "command: ");
}

static bool is_chrome_trace(const GString *head)
{
    return g_str_has_prefix(head->str, "{\n  \"schema_version\": ") &&
           output_head_has(head, "\n  \"otherData\": {\n    \"layout\": ");
}

static bool is_page(const GString *head)
{
    return g_str_has_prefix(head->str, "<!doctype html>\n") &&
           output_head_has(head, "<noscript>This page needs JavaScript. It loads nothing.");
}

static bool is_profile_page(const GString *head)
{
    return is_page(head) && output_head_has(head, "<div id=\"commands\">");
}

static bool is_suite_page(const GString *head)
{
    return is_page(head) && !is_profile_page(head);
}

static bool is_stack(const char *line, const char *end)
{
    const char *count = end;
    while (count > line && g_ascii_isdigit(count[-1]))
        count--;
    return count < end && count - line >= 2 && count[-1] == ' ' && !strchr(" \t#", *line) &&
           g_utf8_validate(line, end - line, NULL);
}

static bool is_folded(const GString *head)
{
    const char *line = head->str, *last = head->str + head->len;
    for (const char *end; (end = memchr(line, '\n', (size_t)(last - line))); line = end + 1)
        if (!is_stack(line, end))
            return false;
    /* Only the head's end may cut a line. */
    return line == last || (head->len == OUTPUT_HEAD_BYTES && line != head->str);
}

const struct output_kind callgrind_kind = {"a Callgrind file from takt", is_callgrind};
const struct output_kind pprof_kind = {"a pprof file from takt", is_pprof};
const struct output_kind chrome_trace_kind = {"a Chrome trace from takt", is_chrome_trace};
const struct output_kind profile_page_kind = {"a page from `takt export`", is_profile_page};
const struct output_kind suite_page_kind = {"a page from `takt suite`", is_suite_page};
const struct output_kind folded_kind = {"a file of folded stacks", is_folded};

static bool is_in_run(const char *path, const struct profile_run *run, const char *folder)
{
    for (const char *const *word = run->command; *word; word++)
        if (path_is_in_argument(path, *word, ".") || path_is_in_argument(path, *word, folder))
            return true;
    for (size_t i = 0; i < run->object_count; i++)
        if (run->objects[i].path && path_is_same_file(path, run->objects[i].path))
            return true;
    return false;
}

static bool holds_data(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && status.st_size > 0;
}

bool export_spares_sources(const struct output_file *output, struct profile *profile,
                           struct error *error)
{
    if (!holds_data(output->path))
        return true;
    struct profile_rows *lines = profile_read_rows(profile, 0, PROFILE_BY_LINE, error);
    if (!lines)
        return false;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    bool spares = true;
    for (size_t i = 0; spares && i < lines->count; i++) {
        const char *file = lines->rows[i].file;
        if (file && g_hash_table_add(seen, (char *)file))
            spares = output_file_spares(output, file, "a source that the profile names", error);
    }
    profile_rows_free(lines);
    return spares;
}

bool export_spares_named_files(const struct output_file *output, struct profile *profile,
                               const char *profile_path, struct error *error)
{
    if (output->is_forced || !holds_data(output->path))
        return true;
    g_autofree char *folder = g_path_get_dirname(profile_path);
    if (!is_in_run(output->path, profile_run(profile), folder))
        return export_spares_sources(output, profile, error);
    error_set(error, "will not replace '%s', which the profile names", output->path);
    return error_advise(error, "choose another name, or give --force to replace it");
}
