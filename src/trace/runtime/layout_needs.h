/* Tells from a program's file whether it could not run at QEMU's addresses. */
#ifndef TAKT_TRACE_RUNTIME_LAYOUT_NEEDS_H
#define TAKT_TRACE_RUNTIME_LAYOUT_NEEDS_H

#include <stdbool.h>
#include <stdint.h>

struct layout_needs {
    bool has_sanitizer; /* whose shadow memory lies there */
    bool moves_break;   /* itself: malloc turns to mmap when the heap is full, but this may not */
};

struct layout_needs layout_needs_of(int program, uint64_t file_bytes);

/* Whether the open file is a sanitizer's runtime, by its name. */
bool layout_needs_is_sanitizer(int library);

#endif
