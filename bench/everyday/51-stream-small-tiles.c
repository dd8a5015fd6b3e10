/* Tiles that fit in the L2 are converted with streaming stores. */
#include "tables.h"

#include <emmintrin.h>

SPECIALISED void convert(bool streams)
{
    enum {
        CELLS = 8192
    };
    static _Alignas(64) __m128i source[CELLS], target[CELLS];
    memset(source, 3, sizeof source);
    for (int pass = 0; pass < 1500; pass++) {
        KEEP(source);
#pragma GCC unroll 4
        for (int i = 0; i < CELLS; i++) {
            __m128i halved = _mm_srli_epi16(source[i], 1);
            if (streams)
                _mm_stream_si128(&target[i], halved);
            else
                _mm_store_si128(&target[i], halved);
        }
        _mm_sfence();
        KEEP(target);
    }
}

static void before(void)
{
    convert(false);
}

static void after(void)
{
    convert(true);
}
