/* Takes tangents, arc tangents, cube roots and error functions of floats with SLEEF. */
#include "../kernel.h"

#include <immintrin.h>
#include <sleef.h>

uint64_t kernel_call(const void *input, size_t size)
{
    __m512 sum = _mm512_setzero_ps();
    for (const __m512 *x = input, *end = x + size / sizeof *x; x < end; x++)
        sum += Sleef_atan2f16_u10avx512f(Sleef_tanf16_u10avx512f(*x), *x) +
               Sleef_cbrtf16_u10avx512f(*x) + Sleef_erff16_u10avx512f(*x);
    return _mm512_reduce_add_ps(sum) > 0;
}
