/* Stands in front of glibc's allocator, so that running out of memory ends takt in one way.
 * Left to themselves, GLib and LLVM abort, SQLite calls a profile damaged, and libelf and jansson
 * leave things out. AddressSanitizer has an allocator of its own. */
#ifndef __SANITIZE_ADDRESS__

#include "cli/fatal.h"

#include <errno.h>
#include <stdlib.h>

#define EXPORTED __attribute__((visibility("default")))

void *glibc_malloc(size_t size) __asm__("__libc_malloc");
void *glibc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *glibc_realloc(void *memory, size_t size) __asm__("__libc_realloc");
void *glibc_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");

/* More than this is a size from a damaged file, which its reader is to refuse. */
static const size_t max_sensible_bytes = (size_t)4 << 30;

static void *checked(void *memory, size_t size)
{
    if (!memory && size && size <= max_sensible_bytes)
        fatal_out_of_memory();
    return memory;
}

/* glibc's headers give the parameters reserved names. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
EXPORTED void *malloc(size_t size)
{
    return checked(glibc_malloc(size), size);
}

EXPORTED void *calloc(size_t count, size_t size)
{
    size_t bytes;
    return checked(glibc_calloc(count, size),
                   __builtin_mul_overflow(count, size, &bytes) ? 0 : bytes);
}

EXPORTED void *realloc(void *memory, size_t size)
{
    return checked(glibc_realloc(memory, size), size);
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
    return checked(glibc_memalign(alignment, size), size);
}

EXPORTED int posix_memalign(void **memory, size_t alignment, size_t size)
{
    *memory = aligned_alloc(alignment, size);
    return *memory ? 0 : ENOMEM;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

#endif
