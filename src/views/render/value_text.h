/* An instruction's result in words. Each function replaces what `text` holds, and returns that. */
#ifndef TAKT_VIEWS_RENDER_VALUE_TEXT_H
#define TAKT_VIEWS_RENDER_VALUE_TEXT_H

#include "profile/values.h"

/* 0x2a */
const char *value_hex(GString *text, struct value_type type, const uint8_t *value);

/* 42, -1, 0x7ffc1000, 0.1, or lanes from the lowest: [1.5, 2.0] */
const char *value_shown(GString *text, struct value_type type, const uint8_t *value);

/* i32, f64, 4 x f32 */
const char *value_type_name(GString *text, struct value_type type);

#endif
