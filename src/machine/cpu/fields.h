/* Reads a description's fields, with errors that name them. `prefix` is the path of `object` in the
 * document, with its final dot. An absent field leaves a pointer NULL, and a number as it was. */
#ifndef TAKT_MACHINE_CPU_FIELDS_H
#define TAKT_MACHINE_CPU_FIELDS_H

#include "base/error.h"

#include <jansson.h>

bool fields_check_keys(json_t *object, const char *prefix, const char *const *known,
                       struct error *error);
bool fields_read_text(const json_t *object, const char *prefix, const char *key,
                      const char **result, struct error *error);
bool fields_read_object(const json_t *object, const char *key, json_t **result,
                        struct error *error);

struct number_range {
    double min, max;
    bool is_whole;
};

/* `field` is the value itself, and may be NULL. */
bool fields_read_number(const json_t *field, const char *prefix, const char *key,
                        struct number_range range, double *result, struct error *error);

#endif
