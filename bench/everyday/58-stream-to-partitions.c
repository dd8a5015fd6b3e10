/* Rows are streamed to more partitions than there are write-combining buffers. */
#include "tables.h"

#include <emmintrin.h>

static void partition(bool streams)
{
    enum {
        PARTITIONS = 64,
        ROWS = 2020
    };
    __m128i(*partitions)[ROWS] = filled_table(2 * MIB, true);
    for (int pass = 0; pass < 20; pass++) {
        for (int row = 0; row < ROWS; row++) {
            for (int i = 0; i < PARTITIONS; i++) {
                if (streams)
                    _mm_stream_si128(&partitions[i][row], _mm_set1_epi32(row));
                else
                    _mm_store_si128(&partitions[i][row], _mm_set1_epi32(row));
            }
        }
        _mm_sfence();
        KEEP(partitions);
    }
}

static void before(void)
{
    partition(false);
}

static void after(void)
{
    partition(true);
}
