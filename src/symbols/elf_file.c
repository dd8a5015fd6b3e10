#include "symbols/elf_file.h"

#include "trace/format/watched.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct elf_file *elf_file_open(const char *path, struct error *error)
{
    watched_note(WATCH_CONTENTS, path);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        error_set(error, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    return elf_file_adopt(descriptor, path, error);
}

struct elf_file *elf_file_adopt(int descriptor, const char *path, struct error *error)
{
    struct elf_file *file = g_new0(struct elf_file, 1);
    file->path = g_strdup(path);
    file->descriptor = descriptor;
    elf_version(EV_CURRENT);
    if (fstat(descriptor, &file->status) == 0 && S_ISREG(file->status.st_mode))
        file->elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    GElf_Ehdr header;
    if (!gelf_getehdr(file->elf, &header)) {
        error_set(error, "%s is not an ELF file", path);
        elf_file_close(file);
        return NULL;
    }
    return file;
}

void elf_file_close(struct elf_file *file)
{
    if (!file)
        return;
    elf_end(file->elf);
    close(file->descriptor);
    g_free(file->path);
    g_free(file);
}

char *elf_file_directory(const struct elf_file *file)
{
    g_autofree char *path = realpath(file->path, NULL);
    g_autofree char *whole = g_canonicalize_filename(path ? path : file->path, NULL);
    return g_path_get_dirname(whole);
}

bool elf_file_is_unchanged(const struct elf_file *file)
{
    struct stat now;
    return fstat(file->descriptor, &now) == 0 && now.st_size == file->status.st_size &&
           now.st_mtim.tv_sec == file->status.st_mtim.tv_sec &&
           now.st_mtim.tv_nsec == file->status.st_mtim.tv_nsec;
}

char *build_id_to_hex(const void *bytes, size_t size)
{
    GString *hex = g_string_new(NULL);
    for (size_t i = 0; i < size; i++)
        g_string_append_printf(hex, "%02x", ((const unsigned char *)bytes)[i]);
    return g_string_free(hex, FALSE);
}

char *elf_file_build_id(const struct elf_file *file)
{
    const void *bytes;
    ssize_t size = dwelf_elf_gnu_build_id(file->elf, &bytes);
    return size > 0 ? build_id_to_hex(bytes, (size_t)size) : NULL;
}

Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header)
{
    GElf_Shdr unwanted;
    size_t names;
    if (!header)
        header = &unwanted;
    if (elf_getshdrstrndx(file->elf, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
        if (gelf_getshdr(section, header) && header->sh_type != SHT_NOBITS &&
            g_strcmp0(elf_strptr(file->elf, names, header->sh_name), name) == 0)
            return section;
    return NULL;
}

bool elf_file_has_dwarf(const struct elf_file *file)
{
    return elf_file_section(file, ".debug_info", NULL) ||
           elf_file_section(file, ".zdebug_info", NULL);
}

/* How far the byte at `index` of a number is shifted. */
static unsigned shift_of(const struct elf_file *file, unsigned index, unsigned size)
{
    bool is_big_endian = elf_getident(file->elf, NULL)[EI_DATA] == ELFDATA2MSB;
    return 8 * (is_big_endian ? size - 1 - index : index);
}

uint64_t elf_file_read_number(const struct elf_file *file, const void *bytes, unsigned size)
{
    uint64_t value = 0;
    for (unsigned i = 0; i < size; i++)
        value |= (uint64_t)((const uint8_t *)bytes)[i] << shift_of(file, i, size);
    return value;
}

void elf_file_append_number(const struct elf_file *file, GByteArray *bytes, uint64_t value,
                            unsigned size)
{
    for (unsigned i = 0; i < size; i++)
        g_byte_array_append(bytes, &(uint8_t){(uint8_t)(value >> shift_of(file, i, size))}, 1);
}
