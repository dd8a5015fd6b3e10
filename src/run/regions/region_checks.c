#include "run/regions/region_checks.h"

#include "base/nearest.h"

#include <inttypes.h>

static bool check_span(struct object *object, const char *program, const char *name, uint64_t first,
                       uint64_t last, struct error *error)
{
    uint64_t doubted = object_holds_code(object, first) ? last : first;
    if (!object_holds_code(object, doubted)) {
        error_set(error, "the region '%s' has a bound at 0x%" PRIx64 ", where %s has no code", name,
                  doubted, program);
        return error_advise(error,
                            "give the addresses that `objdump -d` shows, with 0x before them");
    }
    if (first > last && object_function_at(object, first) == object_function_at(object, last))
        return error_set(error,
                         "the region '%s' ends at 0x%" PRIx64 ", before its start at 0x%" PRIx64,
                         name, last, first);
    return true;
}

static bool check_offsets(struct object *object, const char *program,
                          const struct region_request *request, struct error *error)
{
    g_autoptr(GPtrArray) functions = region_request_functions(request, object);
    for (unsigned i = 0; i < functions->len; i++) {
        const struct function *function = functions->pdata[i];
        if (request->first >= function->size ||
            ((int64_t)request->last < 0 && -request->last > function->size))
            return error_set(error,
                             "the offsets of the region '%s' lie outside '%s', which has %" PRIu64
                             " bytes",
                             request->name, request->symbol, function->size);
        if (request->last &&
            !check_span(object, program, request->name, function->address + request->first,
                        function->address + function->size + request->last, error))
            return false;
    }
    return true;
}

bool regions_check_places(const struct selection *selection, const char *program,
                          const char *sysroot, struct error *error)
{
    if (!selection->region_count)
        return true;
    struct object *object = object_open(program, sysroot, error);
    bool is_sound = object != NULL;
    for (size_t i = 0; is_sound && i < selection->region_count; i++) {
        const struct region_request *request = &selection->regions[i];
        if (request->kind == REGION_ADDRESSES)
            is_sound =
                check_span(object, program, request->name, request->first, request->last, error);
        if (request->kind == REGION_OFFSETS)
            is_sound = check_offsets(object, program, request, error);
    }
    object_close(object);
    return is_sound;
}

static bool refuse_mark(const struct code *code, const char *name, struct error *error)
{
    struct nearest nearest = {.typed = name};
    for (unsigned i = 0; i < code->regions->regions->len; i++)
        if (region_numbered(code->regions, i)->is_marked)
            nearest_offer(&nearest, region_numbered(code->regions, i)->name);
    error_set(error, "there is no TAKT_BEGIN(\"%s\") in %s or its libraries", name,
              code->main_path);
    return nearest.best && error_advise(error, "did you mean '%s'?", nearest.best);
}

static bool check_ran(const struct code *code, size_t index, int exit_status, struct error *error)
{
    const struct region_request *request = &code->selection->regions[index];
    const struct region_map *map = code->regions;
    const struct region *region = region_numbered(
        map, GPOINTER_TO_UINT(g_hash_table_lookup(map->numbers, request->name)) - 1);
    if (request->kind == REGION_MARKED ? region->entries > 0 : map->has_started[index])
        return true;
    if (request->kind == REGION_MARKED && !region->is_marked)
        return refuse_mark(code, request->name, error);
    if (request->kind == REGION_OFFSETS && !map->is_found[index])
        return error_set(error, "there is no function '%s' in %s or its libraries", request->symbol,
                         code->main_path);
    return error_set(error, "the region '%s' never ran; the program ended with status %d",
                     request->name, exit_status);
}

bool regions_check_ran(const struct simulation *simulation, int exit_status, struct error *error)
{
    if (simulation->region_sets.is_overrun) {
        error_set(error,
                  "the regions are too many to follow: they nest more than %d deep, or "
                  "overlap in too many ways (at most %d)",
                  MAX_OPEN_MARKS, MAX_REGION_SETS);
        return error_advise(error,
                            "see that every TAKT_BEGIN has its TAKT_END, or use fewer regions");
    }
    for (size_t i = 0; i < simulation->code.selection->region_count; i++)
        if (!check_ran(&simulation->code, i, exit_status, error))
            return false;
    return true;
}
