/* Appends fields to a protocol buffer message. */
#ifndef TAKT_VIEWS_EXPORT_PROTOBUF_H
#define TAKT_VIEWS_EXPORT_PROTOBUF_H

#include <glib.h>
#include <stdint.h>

/* A bare number, as the items of a packed list are. */
void protobuf_varint(GString *message, uint64_t value);

/* Leaves out 0, which is what readers assume. */
void protobuf_number(GString *message, unsigned field, uint64_t value);

void protobuf_text(GString *message, unsigned field, const char *text);

/* Adds an inner message or a packed list, and empties it for the next. */
void protobuf_nest(GString *message, unsigned field, GString *inner);

#endif
