#include "tools/suite/syntax.h"

#include "base/nearest.h"

#include <errno.h>
#include <glib.h>
#include <string.h>

enum {
    SUITE_VERSION = 1,
    LARGEST_FILE_MIB = 4,
    LONGEST_NAME = 4096, /* in bytes */
};

struct field {
    const char *key;
    bool (*check)(json_t *value, const char *place, struct error *error);
    bool is_required;
};

static bool check_name(json_t *value, const char *place, struct error *error)
{
    size_t length = json_string_length(value);
    return (length > 0 && length <= LONGEST_NAME) ||
           error_set(error, "%s must be a string of 1 to %d bytes", place, LONGEST_NAME);
}

static bool check_word(json_t *value, const char *place, struct error *error)
{
    return json_is_string(value) || error_set(error, "%s must be a string, in quotes", place);
}

static bool check_cpu(json_t *value, const char *place, struct error *error)
{
    return check_name(value, place, error) &&
           (!strchr(json_string_value(value), ',') ||
            error_set(error, "%s has a comma: give each CPU a string of its own", place));
}

static bool check_flag(json_t *value, const char *place, struct error *error)
{
    return json_is_boolean(value) || error_set(error, "%s must be true or false", place);
}

static bool check_status(json_t *value, const char *place, struct error *error)
{
    json_int_t status = json_integer_value(value);
    return (json_is_integer(value) && status >= 0 && status <= 255) ||
           error_set(error, "%s must be a whole number from 0 to 255", place);
}

static bool check_version(json_t *value, const char *place, struct error *error)
{
    if (json_integer_value(value) > SUITE_VERSION)
        return error_set(error, "%s is above %d: the file needs a newer takt", place,
                         SUITE_VERSION);
    return json_integer_value(value) == SUITE_VERSION ||
           error_set(error, "%s must be the number %d", place, SUITE_VERSION);
}

static bool check_list(json_t *list, const char *place, bool may_be_empty,
                       bool (*check)(json_t *, const char *, struct error *), struct error *error)
{
    if (!json_is_array(list))
        return error_set(error, "%s must be a list, in [ ]", place);
    if (!may_be_empty && json_array_size(list) == 0)
        return error_set(error, "%s must not be empty", place);
    for (size_t i = 0; i < json_array_size(list); i++) {
        g_autofree char *inner = g_strdup_printf("%s[%zu]", place, i);
        if (!check(json_array_get(list, i), inner, error))
            return false;
    }
    return true;
}

static bool check_words(json_t *value, const char *place, struct error *error)
{
    if (!check_list(value, place, false, check_word, error))
        return error_advise(error, "give a string for each word, as in [\"./sort\", \"-n\"]");
    return true;
}

static bool check_options(json_t *value, const char *place, struct error *error)
{
    return check_list(value, place, true, check_word, error);
}

static bool check_files(json_t *value, const char *place, struct error *error)
{
    return check_list(value, place, true, check_name, error);
}

static bool check_inputs(json_t *value, const char *place, struct error *error)
{
    return check_list(value, place, false, check_name, error);
}

static bool check_cpus(json_t *value, const char *place, struct error *error)
{
    return check_list(value, place, false, check_cpu, error);
}

static bool check_known(const char *key, const char *prefix, const struct field *fields,
                        struct error *error)
{
    struct nearest nearest = {.typed = key};
    for (; fields->key; fields++) {
        if (g_str_equal(key, fields->key))
            return true;
        nearest_offer(&nearest, fields->key);
    }
    error_set(error, "unknown key %s%.100s", prefix, key);
    if (nearest.best)
        return error_advise(error, "did you mean %s?", nearest.best);
    return error_advise(error, "`takt help suite` lists the keys");
}

/* `prefix` is the object's place, with its final dot. */
static bool check_object(json_t *object, const char *prefix, const struct field *fields,
                         struct error *error)
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        if (!check_known(json_object_iter_key(at), prefix, fields, error))
            return false;
    for (; fields->key; fields++) {
        json_t *value = json_object_get(object, fields->key);
        g_autofree char *place = g_strconcat(prefix, fields->key, NULL);
        if (!value && fields->is_required)
            return error_set(error, "%s is missing", place);
        if (value && !fields->check(value, place, error))
            return false;
    }
    return true;
}

static bool check_command(json_t *value, const char *place, struct error *error)
{
    static const struct field fields[] = {
        {"name", check_name, true},           {"command", check_words, true},
        {"inputs", check_inputs, false},      {"stdin", check_name, false},
        {"files", check_files, false},        {"cpus", check_cpus, false},
        {"options", check_options, false},    {"hermetic", check_flag, false},
        {"exit_status", check_status, false}, {0},
    };
    if (!json_is_object(value))
        return error_set(error, "%s must be an object, in { }", place);
    g_autofree char *prefix = g_strconcat(place, ".", NULL);
    return check_object(value, prefix, fields, error);
}

static bool check_commands(json_t *value, const char *place, struct error *error)
{
    return check_list(value, place, false, check_command, error);
}

static bool check_document(json_t *document, struct error *error)
{
    static const struct field fields[] = {
        {"schema_version", check_version, true},
        {"$schema", check_word, false},
        {"commands", check_commands, true},
        {"cpus", check_cpus, false},
        {"options", check_options, false},
        {"hermetic", check_flag, false},
        {0},
    };
    if (!json_is_object(document))
        return error_set(error, "a suite must be a JSON object");
    /* The version comes first: it explains the unknown keys of a newer file. */
    json_t *version = json_object_get(document, "schema_version");
    return (!version || check_version(version, "schema_version", error)) &&
           check_object(document, "", fields, error);
}

static bool read_text(const char *path, GString *text, struct error *error)
{
    const size_t limit = (size_t)LARGEST_FILE_MIB << 20;
    FILE *file = fopen(path, "re");
    if (!file)
        return error_set(error, "%s", strerror(errno));
    char buffer[4096];
    while (text->len <= limit && !feof(file) && !ferror(file))
        g_string_append_len(text, buffer, (gssize)fread(buffer, 1, sizeof buffer, file));
    int failure = ferror(file) ? errno : 0;
    (void)fclose(file);
    if (failure)
        return error_set(error, "%s", strerror(failure));
    return text->len <= limit ||
           error_set(error, "a suite file may hold at most %d MiB", LARGEST_FILE_MIB);
}

static json_t *load(const char *path, struct error *error)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    g_autoptr(GString) text = g_string_new(NULL);
    if (!read_text(path, text, error))
        return NULL;
    size_t skipped = g_str_has_prefix(text->str, byte_order_mark) ? strlen(byte_order_mark) : 0;
    json_error_t problem;
    json_t *document =
        json_loadb(text->str + skipped, text->len - skipped, JSON_REJECT_DUPLICATES, &problem);
    if (!document) {
        error_set(error, "line %d, column %d: %s", problem.line, problem.column, problem.text);
        error_advise(error, "a suite is JSON, in UTF-8, with each key once");
    }
    return document;
}

json_t *suite_syntax_read(const char *path, struct error *error)
{
    json_t *document = load(path, error);
    if (document && !check_document(document, error))
        g_clear_pointer(&document, json_decref);
    return document;
}
