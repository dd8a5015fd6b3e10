#include "views/render/value_text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Larger integers are more often addresses, masks or hashes than amounts. */
    MAX_DECIMAL = 1 << 24
};

const char *value_hex(GString *text, struct value_type type, const uint8_t *value)
{
    value_append_hex(g_string_assign(text, "0x"), value, type.bytes);
    return text->str;
}

static void append_integer(GString *text, const uint8_t *value, unsigned bytes)
{
    /* Single bytes are mostly characters or pixels. */
    int64_t number = bytes > 1 && value[bytes - 1] >= 0x80 ? -1 : 0;
    for (unsigned i = bytes; i-- && llabs(number) <= MAX_DECIMAL;)
        number = number * 256 + value[i];
    if (llabs(number) <= MAX_DECIMAL)
        g_string_append_printf(text, "%" PRId64, number);
    else
        value_append_hex(g_string_append(text, "0x"), value, bytes);
}

static double half_at(const uint8_t *value)
{
    int exponent = value[1] >> 2 & 31, fraction = (value[1] & 3) << 8 | value[0];
    double size = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    if (exponent == 31)
        size = fraction ? NAN : INFINITY;
    return value[1] & 0x80 ? -size : size;
}

static double float_at(const uint8_t *value, unsigned bytes)
{
    union {
        float narrow;
        double wide;
    } number;
    memcpy(&number, value, bytes);
    return bytes == 2 ? half_at(value) : bytes == 4 ? number.narrow : number.wide;
}

/* With the fewest digits that read back as the same number. */
static void append_float(GString *text, const uint8_t *value, unsigned bytes)
{
    double number = float_at(value, bytes);
    char digits[32];
    for (int precision = 6; precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, number);
        if (bytes == 8 ? strtod(digits, NULL) == number : strtof(digits, NULL) == (float)number)
            break;
    }
    g_string_append(text, digits);
    if (!strpbrk(digits, ".en"))
        g_string_append(text, ".0");
}

const char *value_shown(GString *text, struct value_type type, const uint8_t *value)
{
    unsigned lane = type.lane_bytes;
    g_string_assign(text, lane < type.bytes ? "[" : "");
    for (unsigned at = 0; at < type.bytes; at += lane) {
        g_string_append(text, at ? ", " : "");
        if (type.is_float && (lane == 2 || lane == 4 || lane == 8))
            append_float(text, value + at, lane);
        else
            append_integer(text, value + at, lane);
    }
    return g_string_append(text, lane < type.bytes ? "]" : "")->str;
}

const char *value_type_name(GString *text, struct value_type type)
{
    g_string_truncate(text, 0);
    if (type.lane_bytes < type.bytes)
        g_string_printf(text, "%u x ", type.bytes / type.lane_bytes);
    g_string_append_printf(text, "%c%u", type.is_float ? 'f' : 'i', 8 * type.lane_bytes);
    return text->str;
}
