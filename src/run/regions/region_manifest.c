#include "run/regions/region_manifest.h"

#include "base/nearest.h"
#include "trace/format/watched.h"

#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_BYTES = 4 << 20,
    MAX_REGIONS = 4096,
};

static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

static void clear_request(void *element)
{
    struct region_request *request = element;
    g_free(request->name);
    g_free(request->symbol);
    g_free(request->file);
    g_free(request->manifest);
}

GArray *region_requests_new(void)
{
    GArray *requests = g_array_new(false, false, sizeof(struct region_request));
    g_array_set_clear_func(requests, clear_request);
    return requests;
}

void region_requests_add_marked(GArray *requests, const char *name)
{
    struct region_request request = {.kind = REGION_MARKED, .name = g_strdup(name)};
    g_array_append_val(requests, request);
}

static bool parse_address(const char *text, uint64_t *address)
{
    char *end;
    bool is_binary = g_ascii_strncasecmp(text, "0b", 2) == 0;
    const char *digits = is_binary ? text + 2 : text;
    errno = 0;
    *address = g_ascii_strtoull(digits, &end, is_binary ? 2 : 0);
    return g_ascii_isdigit(*digits) && !*end && !errno;
}

static void add_addresses(GArray *requests, uint64_t first, uint64_t last, const char *name)
{
    struct region_request request = {
        .kind = REGION_ADDRESSES,
        .name = name ? g_strdup(name) : g_strdup_printf("0x%" PRIx64 "-0x%" PRIx64, first, last),
        .first = first,
        .last = last};
    g_array_append_val(requests, request);
}

bool region_requests_add_range(GArray *requests, const char *range, struct error *error)
{
    g_auto(GStrv) ends = g_strsplit(range, "-", 2);
    uint64_t first, last;
    if (g_strv_length(ends) != 2 || !parse_address(g_strstrip(ends[0]), &first) ||
        !parse_address(g_strstrip(ends[1]), &last)) {
        error_set_kind(error, ERROR_USAGE, "--range '%s' is not two addresses", range);
        return error_advise(error, "give the first and the last instruction's, as in "
                                   "0x401136-0x401190");
    }
    add_addresses(requests, first, last, NULL);
    return true;
}

/* An object of the manifest, and its place in words: "a.json: regions[2]". */
struct entry {
    json_t *fields;
    const char *place;
    struct error *error;
};

static bool check_keys(const struct entry *entry, const char *const *known)
{
    if (!json_is_object(entry->fields))
        return error_set(entry->error, "%s must be an object", entry->place);
    const char *key;
    json_t *value;
    json_object_foreach(entry->fields, key, value)
    {
        if (g_strv_contains(known, key))
            continue;
        struct nearest nearest = {.typed = key};
        for (const char *const *name = known; *name; name++)
            nearest_offer(&nearest, *name);
        g_autofree char *all = g_strjoinv(", ", (char **)known);
        error_set(entry->error, "%s has the unknown key '%s'", entry->place, key);
        return nearest.best ? error_advise(entry->error, "did you mean '%s'?", nearest.best)
                            : error_advise(entry->error, "the keys here are %s", all);
    }
    return true;
}

static bool refuse(const struct entry *entry, const char *key, const char *wanted)
{
    if (json_object_get(entry->fields, key))
        return error_set(entry->error, "%s: '%s' must be %s", entry->place, key, wanted);
    return error_set(entry->error, "%s lacks '%s', %s", entry->place, key, wanted);
}

/* Gives NULL for text that is absent or empty. */
static bool read_text(const struct entry *entry, const char *key, const char **text)
{
    const json_t *value = json_object_get(entry->fields, key);
    *text = json_string_length(value) ? json_string_value(value) : NULL;
    return !value || json_is_string(value) || refuse(entry, key, "a string");
}

static bool read_address(const struct entry *entry, const char *key, uint64_t *address)
{
    const json_t *value = json_object_get(entry->fields, key);
    *address = (uint64_t)json_integer_value(value);
    return (json_is_integer(value) && json_integer_value(value) >= 0) ||
           (json_is_string(value) && parse_address(json_string_value(value), address)) ||
           refuse(entry, key, "an address: a whole number, or a string such as \"0x401136\"");
}

static bool read_by_addresses(GArray *requests, const struct entry *entry)
{
    static const char *const keys[] = {"start", "end", "description", NULL};
    const char *description;
    uint64_t first, last;
    if (!check_keys(entry, keys) || !read_text(entry, "description", &description) ||
        !read_address(entry, "start", &first) || !read_address(entry, "end", &last))
        return false;
    add_addresses(requests, first, last, description);
    return true;
}

static bool read_by_symbol(GArray *requests, const struct entry *entry, const char *file)
{
    static const char *const keys[] = {"symbol", "description", "offsets", NULL};
    const char *symbol, *description;
    if (!check_keys(entry, keys) || !read_text(entry, "symbol", &symbol) ||
        !read_text(entry, "description", &description))
        return false;
    if (!symbol)
        return refuse(entry, "symbol", "a function's name");
    const json_t *offsets = json_object_get(entry->fields, "offsets");
    bool is_sound = !offsets || (json_is_array(offsets) && json_array_size(offsets) <= 2);
    for (size_t i = 0; i < json_array_size(offsets); i++)
        is_sound &= json_is_integer(json_array_get(offsets, i));
    if (!is_sound)
        return refuse(entry, "offsets", "two whole numbers, such as [16, -8]");
    struct region_request request = {
        .name = g_strdup(description ? description : symbol),
        .symbol = g_strdup(symbol),
        .file = g_strdup(file),
        .first = (uint64_t)json_integer_value(json_array_get(offsets, 0)),
        .last = (uint64_t)json_integer_value(json_array_get(offsets, 1))};
    request.kind = request.first || request.last ? REGION_OFFSETS : REGION_FUNCTION;
    g_array_append_val(requests, request);
    return true;
}

static bool read_document(GArray *requests, json_t *document, const char *path, struct error *error)
{
    static const char *const keys[] = {"file", "regions", NULL};
    const struct entry top = {document, path, error};
    const char *file = NULL;
    bool has_symbols = json_is_object(document);
    if (has_symbols && (!check_keys(&top, keys) || !read_text(&top, "file", &file)))
        return false;
    const json_t *list = has_symbols ? json_object_get(document, "regions") : document;
    if (!json_is_array(list))
        return refuse(&top, "regions", "an array");
    if (!json_array_size(list))
        return error_set(error, "%s lists no regions", path);
    if (json_array_size(list) > MAX_REGIONS)
        return error_set(error, "%s lists more than %d regions", path, MAX_REGIONS);
    for (size_t i = 0; i < json_array_size(list); i++) {
        g_autofree char *place =
            g_strdup_printf("%s: %s[%zu]", path, has_symbols ? "regions" : "", i);
        struct entry entry = {json_array_get(list, i), place, error};
        if (!(has_symbols ? read_by_symbol(requests, &entry, file)
                          : read_by_addresses(requests, &entry)))
            return false;
        g_array_index(requests, struct region_request, requests->len - 1).manifest = g_strdup(path);
    }
    return true;
}

static json_t *load(const char *path, struct error *error)
{
    watched_note(WATCH_CONTENTS, path);
    FILE *file = fopen(path, "re");
    g_autofree char *text = g_malloc(MAX_BYTES + 2);
    size_t size = file ? fread(text, 1, MAX_BYTES + 1, file) : 0;
    int failure = !file || ferror(file) ? errno : 0;
    if (file)
        fclose(file);
    if (failure || size > MAX_BYTES) {
        error_set(error, "cannot read %s: %s", path,
                  failure ? g_strerror(failure) : "a manifest can have at most 4 MiB");
        return NULL;
    }
    text[size] = '\0';
    size_t skipped = g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    json_error_t fault;
    json_t *document = json_loadb(text + skipped, size - skipped, JSON_REJECT_DUPLICATES, &fault);
    if (!document) {
        error_set(error, "%s:%d:%d: %s", path, fault.line, fault.column, fault.text);
        error_advise(error, "a manifest of regions is JSON, in UTF-8");
    }
    return document;
}

bool region_requests_add_manifest(GArray *requests, const char *path, struct error *error)
{
    json_t *document = load(path, error);
    bool is_read = document && read_document(requests, document, path, error);
    json_decref(document);
    return is_read;
}

static bool fits(const struct region_request *first, const struct region_request *end,
                 const struct object *object, uint64_t base)
{
    for (const struct region_request *request = first; request < end; request++)
        if (request->kind != REGION_ADDRESSES || MAX(request->first, request->last) > ~base ||
            !object_holds_code(object, base + request->first) ||
            !object_holds_code(object, base + request->last))
            return false;
    return true;
}

struct region_request *region_requests_place(const struct selection *selection, const char *program)
{
    size_t count = selection->region_count;
    struct region_request *requests = g_memdup2(selection->regions, count * sizeof *requests);
    struct error ignored; /* regions_check_places() reports it, and what fits in neither sense */
    struct object *object = count ? object_open(program, NULL, &ignored) : NULL;
    for (struct region_request *first = requests, *end; object && first < requests + count;
         first = end) {
        for (end = first + 1; end < requests + count && !g_strcmp0(end->manifest, first->manifest);)
            end++;
        uint64_t base = object_code_start(object);
        if (!first->manifest || fits(first, end, object, 0) || !fits(first, end, object, base))
            continue;
        for (struct region_request *request = first; request < end; request++) {
            request->first += base;
            request->last += base;
        }
    }
    object_close(object);
    return requests;
}
