/* Copies, measures, searches and compares each line of a text with glibc's EVEX routines. */
#include "../kernel.h"

#include <string.h>

uint64_t kernel_call(const void *input, size_t size)
{
    static char copy[1 << 15];
    require(size < sizeof copy);
    memcpy(copy, input, size);
    for (char *end = copy; (end = memchr(end, '\n', (size_t)(copy + size - end)));)
        *end = '\0';
    uint64_t sum = strlen(input);
    for (size_t at = 0, length; at < size; at += length + 1) {
        length = strlen(copy + at);
        sum += strchr(copy + at, '(') != NULL;
        sum += memcmp(copy + at, (const char *)input + at, length) == 0;
    }
    return sum;
}
