/* Each function reaches PAGES fresh pages, by one kind of access. */
#include <immintrin.h>
#include <sys/mman.h>

enum {
    PAGE = 4096,
    PAGES = 256,
    LANES = 16,
};

static volatile __mmask16 no_lanes = 0, odd_lanes = 0xaaaa;

static char *fresh(void)
{
    return mmap(NULL, PAGES * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static __m512i one_in_each_page(void)
{
    return _mm512_slli_epi32(
        _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15), 12);
}

__attribute__((noinline)) static void prefetch(const char *pages)
{
    for (int i = 0; i < PAGES; i++)
        __asm__ volatile("prefetcht0 %0" : : "m"(pages[i * PAGE]));
}

__attribute__((noinline)) static void store_nothing(char *pages)
{
    for (int i = 0; i < PAGES; i++)
        _mm512_mask_storeu_epi32(pages + i * PAGE, no_lanes, one_in_each_page());
}

__attribute__((noinline)) static int gather(const char *pages)
{
    __m512i sum = _mm512_setzero_si512();
    for (int i = 0; i < PAGES; i += LANES)
        sum += _mm512_i32gather_epi32(one_in_each_page(), pages + i * PAGE, 1);
    return _mm512_reduce_add_epi32(sum);
}

__attribute__((noinline)) static void scatter_half(char *pages)
{
    for (int i = 0; i < PAGES; i += LANES)
        _mm512_mask_i32scatter_epi32(pages + i * PAGE, odd_lanes, one_in_each_page(),
                                     one_in_each_page(), 1);
}

int main(void)
{
    prefetch(fresh());
    store_nothing(fresh());
    scatter_half(fresh());
    return gather(fresh());
}
