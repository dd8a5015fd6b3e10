#ifndef TAKT_BASE_GLOB_H
#define TAKT_BASE_GLOB_H

#include <stdbool.h>

enum {
    GLOB_MEMO_BITS = 14
};

/* Whether `name` matches any of `patterns`. They are separated by spaces, and each may hold `*` for
 * any text. Unlike fnmatch, it is quick enough to ask many times of each instruction. */
bool glob_matches_any(const char *patterns, const char *name);

/* Recent answers, by the addresses of the two texts. Start with all zeros. */
struct glob_memo {
    struct glob_answer {
        const char *patterns, *name;
        bool matches;
    } answers[1 << GLOB_MEMO_BITS];
};

/* As glob_matches_any. Neither text may change or be freed while the memo is in use. */
bool glob_memo_matches_any(struct glob_memo *memo, const char *patterns, const char *name);

#endif
