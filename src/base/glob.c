#include "base/glob.h"

#include "base/hot.h"

#include <stddef.h>

static bool is_end(char letter)
{
    return letter == '\0' || letter == ' ';
}

static bool matches(const char *pattern, const char *name)
{
    const char *after_star = NULL, *retry = NULL;
    while (*name) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = name;
        } else if (*pattern == *name) {
            pattern++;
            name++;
        } else if (after_star) {
            pattern = after_star;
            name = ++retry;
        } else {
            return false;
        }
    }
    while (*pattern == '*')
        pattern++;
    return is_end(*pattern);
}

bool glob_matches_any(const char *patterns, const char *name)
{
    for (const char *pattern = patterns;; pattern++) {
        if ((*pattern == *name || *pattern == '*') && matches(pattern, name))
            return true;
        while (!is_end(*pattern))
            pattern++;
        if (!*pattern)
            return false;
    }
}

bool glob_memo_matches_any(struct glob_memo *memo, const char *patterns, const char *name)
{
    uint64_t hash = scatter(scatter((uintptr_t)name) ^ (uintptr_t)patterns);
    struct glob_answer *answer = &memo->answers[hash >> (64 - GLOB_MEMO_BITS)];
    if (answer->patterns != patterns || answer->name != name)
        *answer = (struct glob_answer){patterns, name, glob_matches_any(patterns, name)};
    return answer->matches;
}
