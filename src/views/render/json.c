#include "views/render/json.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* ASCII, as JSON would let a terminal's C1 controls through unescaped. */
    ENCODING = JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15) | JSON_ENCODE_ANY,
    INDENT = 2,
};

json_t *json_text(const char *text)
{
    if (!text)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string_nocheck(valid);
}

json_t *json_texts(const char *const *texts)
{
    json_t *array = json_array();
    for (; texts && *texts; texts++)
        json_array_append_new(array, json_text(*texts));
    return array;
}

json_t *json_count(uint64_t count, bool is_known)
{
    return is_known ? json_integer((json_int_t)count) : json_null();
}

json_t *json_finite(double number)
{
    return isfinite(number) ? json_real(number) : json_null();
}

void json_print(FILE *file, json_t *document)
{
    json_dumpf(document, file, ENCODING | JSON_INDENT(INDENT));
    fputc('\n', file);
    json_decref(document);
}

void json_print_open(FILE *file, json_t *object, int depth)
{
    char *text = json_dumps(object, ENCODING | JSON_INDENT(INDENT));
    const char *closing_line = strrchr(text, '\n');
    for (const char *at = text; at < closing_line; at++) {
        fputc(*at, file);
        if (*at == '\n')
            fprintf(file, "%*s", INDENT * depth, "");
    }
    free(text);
    json_decref(object);
}

void json_print_value(FILE *file, json_t *value)
{
    json_dumpf(value, file, ENCODING);
    json_decref(value);
}
