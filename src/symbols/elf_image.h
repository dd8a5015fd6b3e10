/* ELF files that exist only in memory. libdw reads nothing but whole files, so this is how it gets
 * sections that takt has unpacked. */
#ifndef TAKT_SYMBOLS_ELF_IMAGE_H
#define TAKT_SYMBOLS_ELF_IMAGE_H

#include "symbols/elf_file.h"

struct image_section {
    const char *name;
    GBytes *contents; /* NULL leaves the section out */
};

/* A file of these sections, with the path, class and byte order of `origin`. It takes their
 * contents, even if it fails. */
struct elf_file *elf_image_new(const struct elf_file *origin, const struct image_section *sections,
                               size_t count, struct error *error);

#endif
