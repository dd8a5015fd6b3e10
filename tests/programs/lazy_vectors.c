/* Passes 512-bit arguments through a lazily bound call. With LIBRARY it is the callee. */
#include <immintrin.h>
#include <stdio.h>

int sum_of_lanes(__m512i first, __m512i second);

#ifdef LIBRARY
int sum_of_lanes(__m512i first, __m512i second)
{
    return _mm512_reduce_add_epi32(_mm512_add_epi32(first, second));
}
#else
int main(void)
{
    printf("%d\n", sum_of_lanes(_mm512_set1_epi32(1), _mm512_set1_epi32(100)));
}
#endif
