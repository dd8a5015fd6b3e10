/* Arrays that are mostly zeros, and take memory only for the pages that are not. */
#ifndef TAKT_BASE_SPARSE_H
#define TAKT_BASE_SPARSE_H

#include <glib.h>
#include <string.h>

/* Returns the array with room for `needed` bytes, and updates `*bytes`. Start with NULL and 0. */
static inline void *sparse_grow(void *array, size_t *bytes, size_t needed)
{
    static const char zeros[4096];
    size_t room = MAX(*bytes, sizeof zeros);
    while (room < needed)
        room *= 2;
    char *grown = g_malloc0(room);
    for (size_t at = 0; at < *bytes; at += sizeof zeros)
        if (memcmp((char *)array + at, zeros, sizeof zeros) != 0)
            memcpy(grown + at, (char *)array + at, sizeof zeros);
    g_free(array);
    *bytes = room;
    return grown;
}

#endif
