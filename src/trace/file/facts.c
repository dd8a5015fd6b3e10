#include "trace/file/facts.h"

#include "trace/file/endings.h"

#include <zlib.h>

static void write_list(const char *key, char *const *values, property_writer *write, void *context)
{
    for (; values && *values; values++)
        write(context, key, *values);
}

void setting_write(const struct trace_setting *setting, property_writer *write, void *context)
{
    write(context, "arch", setting->arch->name);
    write(context, "program", setting->program);
    write_list("argument", setting->command, write, context);
    if (setting->tracer)
        write(context, "tracer", setting->tracer);
    if (setting->sysroot)
        write(context, "sysroot", setting->sysroot);
    if (setting->guest_cpu)
        write(context, "guest_cpu", setting->guest_cpu);
    g_autofree char *cores = g_strdup_printf("%u", setting->cores);
    if (setting->cores)
        write(context, "cores", cores);
    write_list("guest_feature", setting->guest_features, write, context);
    write_list("hidden_feature", setting->hidden_features, write, context);
    for (char **variable = setting->hermetic_variables; variable && *variable; variable++) {
        g_autofree char *name = g_strndup(*variable, strcspn(*variable, "="));
        write(context, "hermetic_variable", name);
    }
}

void ending_write(const struct tracer_result *result, const struct process_tree *process_tree,
                  property_writer *write, void *context)
{
    const struct {
        const char *key;
        unsigned value;
    } numbers[] = {{"exit_status", result->exit_status},
                   {"signal", result->signal},
                   {"interrupted", result->interrupted},
                   {"limited", result->had_enough},
                   {"damaged", result->damaged},
                   {"varies", result->varies},
                   {"added_threads", process_tree->added_threads},
                   {"lost", process_tree->lost}};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        g_autofree char *text = g_strdup_printf("%u", numbers[i].value);
        write(context, numbers[i].key, text);
    }
    if (result->qemu_version[0])
        write(context, "qemu_version", result->qemu_version);
    process_endings_write(process_tree, write, context);
    if (process_tree->first_loss)
        write(context, "first_loss", process_tree->first_loss);
}

static const char *value_if(const char *property, const char *key)
{
    size_t length = strlen(key);
    return g_str_has_prefix(property, key) && property[length] == '=' ? property + length + 1
                                                                      : NULL;
}

static const char *last_value(const GPtrArray *properties, const char *key)
{
    const char *value = NULL;
    for (unsigned i = properties->len; !value && i-- > 0;)
        value = value_if(properties->pdata[i], key);
    return value;
}

static char **all_values(const GPtrArray *properties, const char *key)
{
    g_autoptr(GStrvBuilder) values = g_strv_builder_new();
    for (unsigned i = 0; i < properties->len; i++) {
        const char *value = value_if(properties->pdata[i], key);
        if (value)
            g_strv_builder_add(values, value);
    }
    return g_strv_builder_end(values);
}

const struct arch *setting_find_arch(const char *name, struct error *error)
{
    const struct arch *arch = arch_named(name);
    if (arch)
        return arch;
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; arch_all[i]; i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "", arch_all[i]->name);
    error_set(error, "the architecture '%.64s' is none of %s", name, names->str);
    return NULL;
}

/* Another tool's name is passed over. */
static const char *known_tracer(const char *name)
{
    return g_strcmp0(name, TRACER_NATIVE) == 0 ? TRACER_NATIVE
           : g_strcmp0(name, TRACER_QEMU) == 0 ? TRACER_QEMU
                                               : NULL;
}

/* Leaves `number` alone if the key is missing. */
static bool read_number(const GPtrArray *properties, const char *key, unsigned max,
                        unsigned *number, struct error *error)
{
    const char *text = last_value(properties, key);
    guint64 value = *number;
    if (text && !g_ascii_string_to_unsigned(text, 10, 0, max, &value, NULL))
        return error_set(error, "the property '%s' is not a number from 0 to %u", key, max);
    *number = (unsigned)value;
    return true;
}

bool setting_read(struct trace_setting *setting, const GPtrArray *properties, struct error *error)
{
    const char *arch = last_value(properties, "arch");
    if (!arch)
        return error_set(error, "no property 'arch' comes before the other records");
    *setting =
        (struct trace_setting){.arch = setting_find_arch(arch, error),
                               .command = all_values(properties, "argument"),
                               .guest_features = all_values(properties, "guest_feature"),
                               .hidden_features = all_values(properties, "hidden_feature"),
                               .hermetic_variables = all_values(properties, "hermetic_variable"),
                               .program = g_strdup(last_value(properties, "program")),
                               .tracer = known_tracer(last_value(properties, "tracer")),
                               .sysroot = g_strdup(last_value(properties, "sysroot")),
                               .guest_cpu = g_strdup(last_value(properties, "guest_cpu"))};
    return setting->arch &&
           read_number(properties, "cores", MAX_SHOWN_CORES, &setting->cores, error);
}

bool capabilities_read(unsigned *capabilities, const GPtrArray *properties, struct error *error)
{
    unsigned has_system_calls = 0;
    if (!read_number(properties, SYSTEM_CALLS_KEY, 1, &has_system_calls, error))
        return false;
    *capabilities = has_system_calls ? SOURCE_SYSTEM_CALLS : 0;
    return true;
}

bool ending_read(struct tracer_result *result, struct process_tree *process_tree,
                 const GPtrArray *properties, struct error *error)
{
    unsigned status = 0, signal = 0, interrupted = 0, limited = 0, damaged = 0, varies = 0;
    if (!read_number(properties, "exit_status", 255, &status, error) ||
        !read_number(properties, "signal", 127, &signal, error) ||
        !read_number(properties, "interrupted", 1, &interrupted, error) ||
        !read_number(properties, "limited", 1, &limited, error) ||
        !read_number(properties, "damaged", 1, &damaged, error) ||
        !read_number(properties, "varies", 1, &varies, error) ||
        !read_number(properties, "added_threads", INT_MAX, &process_tree->added_threads, error) ||
        !read_number(properties, "lost", INT_MAX, &process_tree->lost, error))
        return false;
    *result = (struct tracer_result){.exit_status = (int)status,
                                     .signal = (int)signal,
                                     .interrupted = interrupted,
                                     .had_enough = limited,
                                     .damaged = damaged,
                                     .varies = varies};
    const char *version = last_value(properties, "qemu_version");
    if (version &&
        !g_regex_match_simple("^\\d{1,3}(\\.\\d{1,3}(\\D.*)?)?$", version, G_REGEX_RAW, 0))
        return error_set(error, "the property 'qemu_version' is not a version");
    g_strlcpy(result->qemu_version, version ? version : "", sizeof result->qemu_version);
    const char *loss = last_value(properties, "first_loss");
    process_tree->first_loss = g_strdup(loss ? loss : "the trace gives no reason");
    g_auto(GStrv) endings = all_values(properties, ENDINGS_KEY);
    return process_endings_read(process_tree, endings, error);
}

void warnings_read(GPtrArray *warnings, const GPtrArray *properties)
{
    g_autofree char **values = all_values(properties, "warning");
    for (char **value = values; *value; value++)
        g_ptr_array_add(warnings, *value);
}

uint32_t object_checksum(const char *path)
{
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, false, NULL) : NULL;
    return file ? (uint32_t)crc32_z(0, (const Bytef *)g_mapped_file_get_contents(file),
                                    g_mapped_file_get_length(file))
                : 0;
}
