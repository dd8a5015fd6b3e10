/* Sorts the same numbers twice: by insertion, in loops, and by merging, in recursive calls. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum {
    COUNT = 1000
};

void iterative_sort(uint32_t *numbers, size_t count);
void recursive_sort(uint32_t *numbers, uint32_t *spare, size_t count);

__attribute__((noinline)) void iterative_sort(uint32_t *numbers, size_t count)
{
    for (size_t next = 1; next < count; next++) {
        uint32_t held = numbers[next];
        size_t place = next;
        for (; place > 0 && numbers[place - 1] > held; place--)
            numbers[place] = numbers[place - 1];
        numbers[place] = held;
    }
}

__attribute__((noinline)) void recursive_sort(uint32_t *numbers, uint32_t *spare, size_t count)
{
    if (count < 2)
        return;
    size_t half = count / 2, left = 0, right = half;
    recursive_sort(numbers, spare, half);
    recursive_sort(numbers + half, spare, count - half);
    memcpy(spare, numbers, half * sizeof *numbers);
    while (left < half) {
        size_t place = left + right - half;
        numbers[place] =
            right < count && numbers[right] < spare[left] ? numbers[right++] : spare[left++];
    }
}

int main(void)
{
    static uint32_t first[COUNT], second[COUNT], spare[COUNT];
    uint32_t random = 1;
    for (size_t i = 0; i < COUNT; i++)
        first[i] = second[i] = random = random * 1664525 + 1013904223;
    iterative_sort(first, COUNT);
    recursive_sort(second, spare, COUNT);
    if (memcmp(first, second, sizeof first) == 0)
        return 0;
    fputs("the two sorts disagree\n", stderr);
    return 1;
}
