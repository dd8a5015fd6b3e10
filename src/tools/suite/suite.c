#include "tools/suite/suite.h"

#include "tools/suite/syntax.h"

#include <glib.h>
#include <string.h>

#define PLACEHOLDER "{input}"

enum {
    MAX_JOBS = 100000
};

static json_t *entry_of(const struct suite *suite, size_t command)
{
    return json_array_get(json_object_get(suite->document, "commands"), command);
}

/* A command's own value, or else the suite's. */
static json_t *inherited(const struct suite *suite, size_t command, const char *key)
{
    json_t *own = json_object_get(entry_of(suite, command), key);
    return own ? own : json_object_get(suite->document, key);
}

static bool has_placeholder(const json_t *value)
{
    return json_is_string(value) && strstr(json_string_value(value), PLACEHOLDER);
}

static bool any_has_placeholder(const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (has_placeholder(json_array_get(list, i)))
            return true;
    return false;
}

static bool check_placeholders(const json_t *entry, size_t index, struct error *error)
{
    bool is_used = any_has_placeholder(json_object_get(entry, "command")) ||
                   has_placeholder(json_object_get(entry, "stdin"));
    if (json_object_get(entry, "inputs"))
        return is_used ||
               error_set(error, "commands[%zu] has inputs, but no %s in its command or stdin",
                         index, PLACEHOLDER);
    return !(is_used || any_has_placeholder(json_object_get(entry, "files"))) ||
           error_set(error, "commands[%zu] uses %s, but has no inputs", index, PLACEHOLDER);
}

/* A readable part, which is safe in any shell, and a hash that tells similar ones apart. */
static void make_key(struct suite_job *job)
{
    const char *input = job->input ? job->input : "";
    g_autofree char *cpu = g_ascii_strdown(job->cpu ? job->cpu : "", -1);
    g_autofree char *identity =
        g_strdup_printf("%zu %zu %s%s%s", strlen(job->name), strlen(input), job->name, input, cpu);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
    g_snprintf(job->key, sizeof job->key, "%.16s%s%.16s%s%.14s-%.12s", job->name, *input ? "-" : "",
               input, *cpu ? "-" : "", cpu, hash);
    g_strcanon(job->key, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-", '_');
}

static bool add_jobs(const struct suite *suite, size_t command, GArray *jobs, GHashTable *keys,
                     struct error *error)
{
    const json_t *entry = entry_of(suite, command);
    const json_t *inputs = json_object_get(entry, "inputs");
    const json_t *cpus = inherited(suite, command, "cpus");
    size_t cpu_count = MAX(json_array_size(cpus), 1);
    size_t count = MAX(json_array_size(inputs), 1) * cpu_count;
    if (jobs->len + count > MAX_JOBS)
        return error_set(error, "commands[%zu] takes the suite past %d jobs", command, MAX_JOBS);
    for (size_t i = 0; i < count; i++) {
        struct suite_job job = {
            .name = json_string_value(json_object_get(entry, "name")),
            .input = json_string_value(json_array_get(inputs, i / cpu_count)),
            .cpu = json_string_value(json_array_get(cpus, i % cpu_count)),
            .command = command,
        };
        job.cpu_argument = job.cpu;
        make_key(&job);
        if (!g_hash_table_add(keys, g_strdup(job.key))) {
            error_set(error, "commands[%zu] repeats a job named '%.100s'", command, job.name);
            return error_advise(error, "jobs must differ in their name, input or CPU");
        }
        g_array_append_val(jobs, job);
    }
    return true;
}

static bool multiply_out(struct suite *suite, struct error *error)
{
    GArray *jobs = g_array_new(false, false, sizeof(struct suite_job));
    g_autoptr(GHashTable) keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    suite->command_count = json_array_size(json_object_get(suite->document, "commands"));
    bool is_sound = true;
    for (size_t i = 0; is_sound && i < suite->command_count; i++)
        is_sound = check_placeholders(entry_of(suite, i), i, error) &&
                   add_jobs(suite, i, jobs, keys, error);
    suite->job_count = jobs->len;
    suite->jobs = (struct suite_job *)g_array_free(jobs, false);
    return is_sound;
}

static bool locate(struct suite *suite, const char *path, struct error *error)
{
    g_autofree char *parent = g_path_get_dirname(path);
    suite->directory = realpath(parent, NULL);
    return (suite->directory && g_utf8_validate(suite->directory, -1, NULL)) ||
           error_set(error, "its folder must have a path in UTF-8");
}

struct suite *suite_read(const char *path, struct error *error)
{
    struct suite *suite = g_new0(struct suite, 1);
    struct error cause = {0};
    suite->document = suite_syntax_read(path, &cause);
    if (suite->document && locate(suite, path, &cause) && multiply_out(suite, &cause))
        return suite;
    error_set(error, "%s: %s", path, cause.message);
    error_advise(error, "%s", cause.advice);
    suite_free(suite);
    return NULL;
}

void suite_free(struct suite *suite)
{
    if (!suite)
        return;
    json_decref(suite->document);
    free(suite->directory);
    g_free(suite->jobs);
    g_free(suite);
}

char **suite_options(const struct suite *suite, size_t command)
{
    const json_t *owners[] = {suite->document, entry_of(suite, command)};
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (size_t owner = 0; owner < G_N_ELEMENTS(owners); owner++) {
        const json_t *options = json_object_get(owners[owner], "options");
        for (size_t i = 0; i < json_array_size(options); i++)
            g_strv_builder_add(words, json_string_value(json_array_get(options, i)));
    }
    return g_strv_builder_end(words);
}

static json_t *fill_in(const json_t *word, const char *input)
{
    if (!word)
        return NULL;
    g_auto(GStrv) parts = g_strsplit(json_string_value(word), PLACEHOLDER, -1);
    g_autofree char *filled = g_strjoinv(input, parts);
    return json_string(filled);
}

static json_t *fill_in_each(const json_t *words, const char *input)
{
    json_t *filled = json_array();
    for (size_t i = 0; i < json_array_size(words); i++)
        json_array_append_new(filled, fill_in(json_array_get(words, i), input));
    return filled;
}

json_t *suite_define(const struct suite *suite, const struct suite_job *job)
{
    const json_t *entry = entry_of(suite, job->command);
    json_t *options = json_array();
    if (!json_is_false(inherited(suite, job->command, "hermetic")))
        json_array_append_new(options, json_string("--hermetic"));
    if (job->cpu_argument)
        json_array_append_new(options, json_sprintf("--cpu=%s", job->cpu_argument));
    g_auto(GStrv) given = suite_options(suite, job->command);
    for (char **word = given; *word; word++)
        json_array_append_new(options, json_string(*word));
    return json_pack("{ss ss* so so so* so sI}", "directory", suite->directory, "input", job->input,
                     "options", options, "command",
                     fill_in_each(json_object_get(entry, "command"), job->input), "stdin",
                     fill_in(json_object_get(entry, "stdin"), job->input), "files",
                     fill_in_each(json_object_get(entry, "files"), job->input), "exit_status",
                     json_integer_value(json_object_get(entry, "exit_status")));
}
