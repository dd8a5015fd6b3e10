#include "run/session/debug_faults.h"

static void warn_of(GPtrArray *warnings, const struct recorded_object *object)
{
    struct error fault;
    g_autofree char *name = g_path_get_basename(object->path);
    if (!object_check_symbols(object->symbols, &fault))
        g_ptr_array_add(warnings,
                        g_strdup_printf("%s lacks names of functions: %s", name, fault.message));
    for (size_t i = 0; i < object->instruction_count; i++) {
        uint64_t address = object->instructions[i].address;
        if (object_check_debug_info(object->symbols, address, &fault))
            continue;
        bool has_line = object_line_at(object->symbols, address).file != NULL;
        g_ptr_array_add(warnings, g_strdup_printf("%s lacks %s: %s", name,
                                                  has_line ? "inlined functions" : "source lines",
                                                  fault.message));
        return;
    }
}

void debug_faults_warn(GPtrArray *warnings, const struct aggregation *aggregation)
{
    const struct recorded_object *objects = (struct recorded_object *)aggregation->objects->data;
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    for (unsigned i = 0; i < aggregation->objects->len; i++)
        if (objects[i].symbols)
            g_ptr_array_add(files, objects[i].symbols);
    object_load_all((struct object **)files->pdata, files->len);
    for (unsigned i = 0; i < aggregation->objects->len; i++)
        if (objects[i].symbols)
            warn_of(warnings, &objects[i]);
}
