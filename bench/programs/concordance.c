/* Reads words from a file, counts them in a hash table, sorts them, and measures the edit distance
 * between neighbours. It needs only libc, so it builds for any architecture. */
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_WORD = 31,
    MOST_DISTINCT = 1 << 16,
    MOST_WORDS = 1 << 24,
};

static char spellings[MOST_DISTINCT][LONGEST_WORD + 1];
static const char *words[MOST_WORDS];

static int compare(const void *first, const void *second)
{
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

static unsigned least(unsigned a, unsigned b)
{
    return a < b ? a : b;
}

static unsigned distance(const char *a, const char *b)
{
    unsigned row[LONGEST_WORD + 1] = {0}, length = (unsigned)strlen(b);
    for (unsigned j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        unsigned diagonal = row[0]++;
        for (unsigned j = 1; j <= length; j++) {
            unsigned best = least(diagonal + (*a != b[j - 1]), least(row[j], row[j - 1]) + 1);
            diagonal = row[j];
            row[j] = best;
        }
    }
    return row[length];
}

int main(int argc, char **argv)
{
    if (argc != 2 || !hcreate((size_t)2 * MOST_DISTINCT) || !freopen(argv[1], "r", stdin))
        return 1;
    size_t count = 0, distinct = 0, edits = 0;
    while (count < MOST_WORDS && distinct < MOST_DISTINCT &&
           scanf("%31s", spellings[distinct]) == 1) {
        const ENTRY *entry = hsearch((ENTRY){.key = spellings[distinct]}, ENTER);
        distinct += entry->key == spellings[distinct];
        words[count++] = entry->key;
    }
    for (size_t i = 1; i < count; i++)
        edits += distance(words[i - 1], words[i]);
    qsort(words, count, sizeof *words, compare);
    printf("%zu words, %zu distinct, %zu edits, median %s\n", count, distinct, edits,
           count ? words[count / 2] : "none");
    return 0;
}
