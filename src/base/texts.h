/* Arrays of strings. */
#ifndef TAKT_BASE_TEXTS_H
#define TAKT_BASE_TEXTS_H

#include <glib.h>

/* Appends a new string, for g_free. */
void texts_add(GPtrArray *texts, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* For qsort and g_ptr_array_sort: orders by bytes. */
int texts_compare(const void *a, const void *b);

#endif
