/* A small buffer is written with streaming stores, and read straight back. */
#include "tables.h"

#include <emmintrin.h>

SPECIALISED void relay(bool streams)
{
    enum {
        CELLS = 4096
    };
    static _Alignas(64) __m128i buffer[CELLS];
    __m128i sum = _mm_set1_epi32(1);
    for (int pass = 0; pass < 2000; pass++) {
#pragma GCC unroll 4
        for (int i = 0; i < CELLS; i++) {
            if (streams)
                _mm_stream_si128(&buffer[i], sum);
            else
                _mm_store_si128(&buffer[i], sum);
        }
        _mm_sfence();
        KEEP(buffer);
#pragma GCC unroll 4
        for (int i = 0; i < CELLS; i++)
            sum = _mm_add_epi32(sum, buffer[i]);
    }
    KEEP(_mm_cvtsi128_si32(sum));
}

static void before(void)
{
    relay(false);
}

static void after(void)
{
    relay(true);
}
