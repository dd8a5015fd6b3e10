/* Takes exponentials, logarithms, sines and powers of doubles with glibc's libmvec. */
#include "../kernel.h"

#include <immintrin.h>

/* The vector function ABI's names. */
__m512d exp8(__m512d x) __asm__("_ZGVeN8v_exp");
__m512d log8(__m512d x) __asm__("_ZGVeN8v_log");
__m512d sin8(__m512d x) __asm__("_ZGVeN8v_sin");
__m512d pow8(__m512d x, __m512d y) __asm__("_ZGVeN8vv_pow");

uint64_t kernel_call(const void *input, size_t size)
{
    __m512d sum = _mm512_setzero_pd();
    for (const __m512d *x = input, *end = x + size / sizeof *x; x < end; x++) {
        __m512d positive = exp8(*x);
        sum += log8(positive + 1) + sin8(*x) + pow8(positive, *x);
    }
    return _mm512_reduce_add_pd(sum) > 0;
}
