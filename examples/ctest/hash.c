/* Something to gate. Make it take longer, and the test fails. */
#include <stdint.h>
#include <stdio.h>

int main(void)
{
    uint32_t hash = 2166136261U;
    for (uint32_t i = 0; i < 200000; i++)
        hash = (hash ^ i) * 16777619U;
    printf("%08x\n", hash);
    return 0;
}
