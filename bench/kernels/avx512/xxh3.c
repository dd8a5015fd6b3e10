/* Hashes a buffer with XXH3, whole and in pieces of 1 KiB. */
#include "../kernel.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

_Static_assert(XXH_VECTOR == XXH_AVX512, "build this for AVX-512");

enum {
    PIECE = 1024
};

uint64_t kernel_call(const void *input, size_t size)
{
    uint64_t sum = XXH3_64bits(input, size) + XXH3_128bits(input, size).high64;
    for (size_t at = 0; at + PIECE <= size; at += PIECE)
        sum += XXH3_64bits_withSeed((const char *)input + at, PIECE, at);
    return sum;
}
