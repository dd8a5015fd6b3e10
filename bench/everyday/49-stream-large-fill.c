/* Frames far larger than the caches are filled with streaming stores. */
#include "tables.h"

#include <emmintrin.h>

SPECIALISED void fill(bool streams)
{
    enum {
        CELLS = 16 * MIB
    };
    __m128i *frame = filled_table(CELLS * sizeof *frame, true);
    for (int pass = 0; pass < 4; pass++) {
        __m128i colour = _mm_set1_epi32(pass);
#pragma GCC unroll 4
        for (int i = 0; i < CELLS; i++) {
            if (streams)
                _mm_stream_si128(&frame[i], colour);
            else
                _mm_store_si128(&frame[i], colour);
        }
        _mm_sfence();
        KEEP(frame);
    }
}

static void before(void)
{
    fill(false);
}

static void after(void)
{
    fill(true);
}
