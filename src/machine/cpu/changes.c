#include "machine/cpu/changes.h"

#include "base/nearest.h"

#include <glib.h>
#include <string.h>

static bool find_parameter(const char *key, size_t *index, struct error *error)
{
    g_autofree char *name = g_strdelimit(g_ascii_strdown(key, -1), "-", '_');
    struct nearest nearest = {.typed = name};
    for (*index = 0; *index < PARAMETER_TOTAL; ++*index) {
        if (strcmp(name, parameter_table[*index].name) == 0)
            return true;
        nearest_offer(&nearest, parameter_table[*index].name);
    }
    error_set(error, "a CPU has no parameter '%.100s'", key);
    if (nearest.best)
        return error_advise(error, "did you mean '%s'?", nearest.best);
    return error_advise(error, "`takt cpus skylake` lists them");
}

static bool read_change(struct changes *changes, const char *text, struct error *error)
{
    g_auto(GStrv) parts = g_strsplit(text, "=", 2);
    size_t index;
    if (!find_parameter(parts[0] ? g_strstrip(parts[0]) : "", &index, error))
        return false;
    const struct parameter *parameter = &parameter_table[index];
    if (!parts[1] && parameter->kind != PARAMETER_FLAG)
        return error_set(error, "'%s' needs a value, as in %s=%g", parameter->name, parameter->name,
                         parameter->max);
    g_autofree char *written = g_ascii_strdown(parts[1] ? parts[1] : "true", -1);
    json_t *field = json_loads(written, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, NULL);
    if (!field) {
        g_autofree char *valid = g_utf8_make_valid(parts[1], -1);
        field = json_string(valid);
    }
    struct setting *setting = &changes->settings[index];
    setting->is_set = description_read_value(field, "", parameter, &setting->value, error);
    json_decref(field);
    return setting->is_set;
}

bool changes_read(struct changes *changes, const char *text, struct error *error)
{
    g_auto(GStrv) each = g_strsplit(text, ",", 0);
    bool is_read = each[0] || error_set(error, "a change to the CPU is written KEY=VALUE");
    for (char **change = each; is_read && *change; change++)
        is_read = read_change(changes, *change, error);
    if (!is_read)
        error->kind = ERROR_USAGE;
    return is_read;
}

char *changes_name(const struct changes *changes, const char *cpu)
{
    GString *name = g_string_new(cpu);
    unsigned count = 0;
    for (size_t index = 0; index < PARAMETER_TOTAL; index++) {
        const struct setting *setting = &changes->settings[index];
        if (!setting->is_set)
            continue;
        g_string_append_printf(name, "%s%s", count++ ? ", " : " with ",
                               parameter_table[index].name);
        if (parameter_table[index].kind != PARAMETER_FLAG)
            g_string_append_printf(name, "=%.10g", setting->value);
        else if (setting->value == 0)
            g_string_append(name, "=false");
    }
    if (name->len > LONGEST_CPU_NAME) {
        g_autofree char *ending = g_strdup_printf(" with %u change%s", count, count > 1 ? "s" : "");
        const char *end;
        g_utf8_validate_len(cpu, MIN(strlen(cpu), LONGEST_CPU_NAME - strlen(ending)), &end);
        g_string_append(g_string_truncate(name, (size_t)(end - cpu)), ending);
    }
    return g_string_free(name, false);
}
