#include "machine/cpu/list.h"

#include <string.h>

/* Of the longest start of `text` that is a file and ends at a comma; else of its first part. */
static size_t first_length(const char *text)
{
    size_t first = strcspn(text, ",");
    for (size_t length = MIN(strlen(text), PATH_MAX); length > first; length--) {
        if (text[length] && text[length] != ',')
            continue;
        g_autofree char *path = g_strndup(text, length);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return length;
    }
    return first;
}

char **cpu_list_split(const char *text, struct error *error)
{
    g_auto(GStrv) names = g_new0(char *, MAX_CPUS + 1);
    const char *rest = text;
    for (size_t count = 0; count < MAX_CPUS; count++) {
        size_t length = first_length(rest);
        char *name = names[count] = g_strndup(rest, length);
        if (!g_file_test(name, G_FILE_TEST_EXISTS))
            g_strstrip(name);
        if (!*name && strchr(text, ',')) {
            error_set_kind(error, ERROR_USAGE, "--cpu '%.100s' has an empty name", text);
            return NULL;
        }
        if (!rest[length])
            return g_steal_pointer(&names);
        rest += length + 1;
    }
    error_set_kind(error, ERROR_USAGE, "--cpu takes at most %d CPUs", MAX_CPUS);
    return NULL;
}

static bool check_last_is_new(const GPtrArray *cpus, char *const *names, struct error *error)
{
    unsigned last = cpus->len - 1;
    const struct cpu *added = cpus->pdata[last];
    for (unsigned i = 0; i < last; i++) {
        const struct cpu *known = cpus->pdata[i];
        if (g_ascii_strcasecmp(known->name, added->name) != 0)
            continue;
        if (g_str_equal(known->digest, added->digest))
            return error_set_kind(error, ERROR_USAGE, "--cpu lists %s twice", added->name);
        error_set_kind(error, ERROR_USAGE, "the CPUs %s and %s are both named %s", names[i],
                       names[last], added->name);
        return error_advise(error, "give a description a \"name\" of its own");
    }
    return true;
}

static void free_cpu(void *cpu)
{
    cpu_free(cpu);
}

GPtrArray *cpu_list_load(char *const *names, const struct arch *arch, const char *changes,
                         struct error *error)
{
    g_autoptr(GPtrArray) cpus = g_ptr_array_new_with_free_func(free_cpu);
    for (size_t i = 0; names[i]; i++) {
        struct cpu *cpu = cpu_load_changed(names[i], arch, changes, error);
        if (!cpu)
            return NULL;
        g_ptr_array_add(cpus, cpu);
        if (!check_last_is_new(cpus, names, error))
            return NULL;
    }
    return g_steal_pointer(&cpus);
}
