/* An ELF file mapped for reading. */
#ifndef TAKT_SYMBOLS_ELF_FILE_H
#define TAKT_SYMBOLS_ELF_FILE_H

#include "base/error.h"

#include <gelf.h>
#include <glib.h>
#include <sys/stat.h>

struct elf_file {
    char *path;
    Elf *elf;
    int descriptor;
    struct stat status; /* when it was opened */
};

struct elf_file *elf_file_open(const char *path, struct error *error);
void elf_file_close(struct elf_file *file);

/* Takes the descriptor, even if it fails. */
struct elf_file *elf_file_adopt(int descriptor, const char *path, struct error *error);

/* With links resolved; to be freed. */
char *elf_file_directory(const struct elf_file *file);

/* False once it has been overwritten in place, after which the mapping must not be read. */
bool elf_file_is_unchanged(const struct elf_file *file);

/* In hex, to be freed; NULL if it has none. */
char *elf_file_build_id(const struct elf_file *file);
char *build_id_to_hex(const void *bytes, size_t size);

/* NULL if there is none with contents. `header` may be NULL. */
Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header);

bool elf_file_has_dwarf(const struct elf_file *file);

/* Numbers of up to 8 bytes, in the file's byte order. */
uint64_t elf_file_read_number(const struct elf_file *file, const void *bytes, unsigned size);
void elf_file_append_number(const struct elf_file *file, GByteArray *bytes, uint64_t value,
                            unsigned size);

#endif
