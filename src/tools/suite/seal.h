/* Hides part of a result from all who lack the user's key, which never enters the results. */
#ifndef TAKT_TOOLS_SUITE_SEAL_H
#define TAKT_TOOLS_SUITE_SEAL_H

#include <jansson.h>

/* The key in the user's cache, which is made at first use. If it cannot be kept there it serves
 * once, and what it seals is never read again. */
char *seal_key(void);

/* A new string. */
json_t *seal(const json_t *value, const char *key);

/* NULL if it was sealed with another key, or damaged. */
json_t *unseal(const json_t *sealed, const char *key);

#endif
