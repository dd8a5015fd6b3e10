/* What the targets for files of snippets share. */
#ifndef TAKT_FUZZ_SNIPPETS_H
#define TAKT_FUZZ_SNIPPETS_H

#include "tools/snippet/inputs.h"

/* Reads the bytes as a file, and gives it to `add`, which must make at least one snippet. */
void snippets_read(void (*add)(struct snippet_set *, struct source *), const char *bytes,
                   size_t size);

#endif
