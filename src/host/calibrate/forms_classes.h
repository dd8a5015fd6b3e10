/* Which opcodes must cost the same on any x86 core, so that measuring one of them is enough. */
#ifndef TAKT_HOST_CALIBRATE_FORMS_CLASSES_H
#define TAKT_HOST_CALIBRATE_FORMS_CLASSES_H

#include <glib.h>

GPtrArray *opcode_class_patterns_new(void);

/* A text that is equal for just the opcodes of one class. Free it with g_free. */
char *opcode_class_of(const GPtrArray *patterns, const char *opcode);

#endif
