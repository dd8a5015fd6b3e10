/* JSON documents, built with jansson. */
#ifndef TAKT_VIEWS_RENDER_JSON_H
#define TAKT_VIEWS_RENDER_JSON_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* A string from any bytes; null for NULL. */
json_t *json_text(const char *text);

/* An array of strings from a list that ends in NULL. */
json_t *json_texts(const char *const *texts);

json_t *json_count(uint64_t count, bool is_known);

/* Null for what is not finite, such as a ratio to 0. */
json_t *json_finite(double number);

/* Prints a document, indented, and releases it. */
void json_print(FILE *file, json_t *document);

/* For a document that is too large to build whole: prints an object without its closing brace, and
 * releases it. `depth` counts the objects and arrays around it. */
void json_print_open(FILE *file, json_t *object, int depth);

/* Prints any value on one line, and releases it. */
void json_print_value(FILE *file, json_t *value);

#endif
