#include "run/session/functions.h"

#include "run/regions/region_checks.h"
#include "symbols/names.h"

static void ignore_function(void *context, const struct function *function)
{
    (void)context;
    (void)function;
}

static bool find_function(const struct trace_setting *setting, struct object *const *objects,
                          size_t count, const char *name, struct error *error)
{
    for (size_t i = 0; i < count; i++)
        if (object_find_functions(objects[i], name, ignore_function, NULL))
            return true;
    if (name_is_cold_part(name)) {
        error_set(error, "'%s' is a part of a function, and is never called", name);
        return error_advise(error, "name the function, which includes it");
    }
    error_set(error, "there is no function '%s' in %s%s", name, setting->program,
              setting->is_static ? "" : " or its libraries");
    struct error fault;
    for (size_t i = 0; i < count; i++)
        if (!object_check_symbols(objects[i], &fault))
            return error_advise(error, "some symbols are unknown: %s", fault.message);
    g_autofree char *nearest = object_suggest_function(objects, count, name);
    if (nearest)
        return error_advise(
            error, "did you mean '%s'? Inlined or stripped code has no name to select", nearest);
    return error_advise(error, "it may have been inlined or stripped; without --function, `takt "
                               "report` lists the functions that ran");
}

char **functions_resolve(const char *const *names, const struct trace_setting *setting,
                         struct error *error)
{
    g_auto(GStrv) resolved = g_new0(char *, g_strv_length((char **)names) + 1);
    if (!names[0])
        return g_steal_pointer(&resolved);
    struct object *object = object_open(setting->program, setting->sysroot, error);
    bool is_sound = object != NULL;
    for (size_t count = 0; is_sound && *names; names++) {
        g_autofree char *whole = object_qualify_function(object, *names);
        const char *name = whole ? whole : *names;
        is_sound = !setting->is_static || find_function(setting, &object, 1, name, error);
        if (!g_strv_contains((const char *const *)resolved, name))
            resolved[count++] = g_strdup(name);
    }
    object_close(object);
    return is_sound ? g_steal_pointer(&resolved) : NULL;
}

bool functions_check_ran(const struct simulation *simulation, const struct trace_setting *setting,
                         int exit_status, struct error *error)
{
    const struct code *code = &simulation->code;
    g_autoptr(GPtrArray) objects = g_ptr_array_new();
    for (unsigned i = 0; i < code->objects->len; i++) {
        const struct code_object *object = code->objects->pdata[i];
        if (object->symbols)
            g_ptr_array_add(objects, object->symbols);
    }
    const char *const *names = code->selection->functions;
    for (size_t i = 0; names[i]; i++) {
        if (simulation->entered[i])
            continue;
        if (!find_function(setting, (struct object **)objects->pdata, objects->len, names[i],
                           error))
            return false;
        if (code->is_indirect[i]) {
            error_set(error, "the indirect function '%s' was never called through a PLT stub",
                      names[i]);
            return error_advise(error, "select the code that it picks; without --function, `takt "
                                       "report` lists the functions that ran");
        }
        error_set(error, "the function '%s' never ran; the program ended with status %d", names[i],
                  exit_status);
        return error_advise(error, "if the compiler inlined it, select its caller");
    }
    return regions_check_ran(simulation, exit_status, error);
}
