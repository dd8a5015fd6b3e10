#include "symbols/debug_file.h"

#include <elfutils/libdwelf.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define DEBUG_DIRECTORY "/usr/lib/debug"

struct search {
    const struct elf_file *referrer;
    const char *sysroot;
    const char *build_id; /* identifies the right file; if NULL, the CRC does */
    GElf_Word crc;
    struct elf_file *found;
};

static bool is_wanted(const struct search *search, const struct elf_file *file)
{
    if (file->status.st_dev == search->referrer->status.st_dev &&
        file->status.st_ino == search->referrer->status.st_ino)
        return false;
    if (search->build_id) {
        g_autofree char *build_id = elf_file_build_id(file);
        return g_strcmp0(build_id, search->build_id) == 0;
    }
    size_t size;
    const char *contents = elf_rawfile(file->elf, &size);
    return contents && crc32_z(0, (const Bytef *)contents, size) == search->crc;
}

static void try_path(struct search *search, const char *directory, const char *name)
{
    if (search->found)
        return;
    g_autofree char *path = g_build_filename(directory, name, NULL);
    struct error ignored;
    struct elf_file *file = elf_file_open(path, &ignored);
    if (file && is_wanted(search, file))
        search->found = file;
    else
        elf_file_close(file);
}

static void try_each_root(struct search *search, const char *path)
{
    if (search->sysroot)
        try_path(search, search->sysroot, path);
    try_path(search, "/", path);
}

static void try_build_id(struct search *search)
{
    if (!search->build_id)
        return;
    g_autofree char *path = g_strdup_printf(DEBUG_DIRECTORY "/.build-id/%.2s/%s.debug",
                                            search->build_id, search->build_id + 2);
    try_each_root(search, path);
}

static const char *without_sysroot(const char *directory, const char *sysroot)
{
    g_autofree char *root = sysroot ? realpath(sysroot, NULL) : NULL;
    if (!root || !g_str_has_prefix(directory, root))
        return directory;
    const char *rest = directory + strlen(root);
    return *rest == '/' || *rest == '\0' ? rest : directory;
}

struct elf_file *debug_file_find(const struct elf_file *program, const char *sysroot)
{
    g_autofree char *build_id = elf_file_build_id(program);
    struct search search = {.referrer = program, .sysroot = sysroot, .build_id = build_id};
    try_build_id(&search);
    const char *link = dwelf_elf_gnu_debuglink(program->elf, &search.crc);
    if (search.found || !link)
        return search.found;

    g_autofree char *directory = elf_file_directory(program);
    g_autofree char *hidden = g_build_filename(directory, ".debug", NULL);
    g_autofree char *central =
        g_build_filename(DEBUG_DIRECTORY, without_sysroot(directory, sysroot), link, NULL);
    try_path(&search, directory, link);
    try_path(&search, hidden, link);
    try_each_root(&search, central);
    return search.found;
}

struct elf_file *debug_file_find_shared(const struct elf_file *file, Dwarf *dwarf,
                                        const char *sysroot)
{
    const char *link;
    const void *bytes;
    ssize_t size = dwelf_dwarf_gnu_debugaltlink(dwarf, &link, &bytes);
    if (size <= 0)
        return NULL;
    g_autofree char *build_id = build_id_to_hex(bytes, (size_t)size);
    g_autofree char *directory = elf_file_directory(file);
    struct search search = {.referrer = file, .sysroot = sysroot, .build_id = build_id};
    try_build_id(&search);
    if (g_path_is_absolute(link))
        try_each_root(&search, link);
    else
        try_path(&search, directory, link);
    return search.found;
}
