#include "machine/cpu/fields.h"

#include "base/nearest.h"

#include <glib.h>
#include <math.h>

bool fields_check_keys(json_t *object, const char *prefix, const char *const *known,
                       struct error *error)
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *key = json_object_iter_key(at);
        if (g_strv_contains(known, key))
            continue;
        struct nearest nearest = {.typed = key};
        for (const char *const *name = known; *name; name++)
            nearest_offer(&nearest, *name);
        error_set(error, "unknown field '%s%.100s'", prefix, key);
        if (nearest.best)
            return error_advise(error, "did you mean '%s'?", nearest.best);
        return error_advise(error, "`takt cpus skylake --format json` prints an example");
    }
    return true;
}

bool fields_read_text(const json_t *object, const char *prefix, const char *key,
                      const char **result, struct error *error)
{
    const json_t *field = json_object_get(object, key);
    *result = json_string_value(field);
    if (field && json_string_length(field) == 0)
        return error_set(error, "'%s%.100s' must be a string, and not empty", prefix, key);
    return true;
}

bool fields_read_object(const json_t *object, const char *key, json_t **result, struct error *error)
{
    *result = json_object_get(object, key);
    if (*result && !json_is_object(*result))
        return error_set(error, "'%s' must be an object", key);
    return true;
}

bool fields_read_number(const json_t *field, const char *prefix, const char *key,
                        struct number_range range, double *result, struct error *error)
{
    if (!field)
        return true;
    *result = json_number_value(field);
    if (json_is_number(field) && *result >= range.min && *result <= range.max &&
        (!range.is_whole || *result == floor(*result)))
        return true;
    g_autofree char *written = json_is_number(field) ? g_strdup_printf("%.15g", *result)
                                                     : json_dumps(field, JSON_ENCODE_ANY);
    return error_set(error, "'%s%s' must be a %s from %.15g to %.15g, not %.60s", prefix, key,
                     range.is_whole ? "whole number" : "number", range.min, range.max, written);
}
