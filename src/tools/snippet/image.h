/* The code of a linked harness. */
#ifndef TAKT_TOOLS_SNIPPET_IMAGE_H
#define TAKT_TOOLS_SNIPPET_IMAGE_H

#include "symbols/elf_file.h"
#include "tools/snippet/snippet.h"

struct image {
    struct elf_file *file;
    const uint8_t *text;
    unsigned mode;
    uint64_t start, size; /* of `text` */
    uint64_t latch, done; /* the loop's own instructions lie between these */
};

/* Fails if the compiler found the loop's end out of reach, and dropped it. */
bool image_open(struct image *image, const char *path, struct error *error);
void image_close(struct image *image);

/* NULL if no instruction of the image's own starts there. */
const struct decoded *image_decode(struct snippet_set *set, const struct image *image,
                                   uint64_t address);

/* Makes all that the loop can reach the snippet's code, and says whether that is straight. */
void image_take_code(struct snippet_set *set, const struct image *image, struct snippet *snippet);

/* Of its code and data, to be freed with g_free. */
char *image_digest(const struct image *image);

#endif
