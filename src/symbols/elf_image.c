#include "symbols/elf_image.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Returns the section's index, or 0. */
static size_t add_section(Elf *elf, GElf_Word type, size_t name, const void *bytes, size_t size)
{
    Elf_Scn *section = elf_newscn(elf);
    Elf_Data *data = elf_newdata(section);
    GElf_Shdr header = {.sh_name = (GElf_Word)name, .sh_type = type};
    if (!data || !gelf_update_shdr(section, &header))
        return 0;
    *data = (Elf_Data){.d_buf = (void *)bytes,
                       .d_type = ELF_T_BYTE,
                       .d_version = EV_CURRENT,
                       .d_size = size,
                       .d_align = 1};
    return elf_ndxscn(section);
}

static bool write_image(Elf *elf, Elf *origin, const struct image_section *sections, size_t count)
{
    GElf_Ehdr model;
    if (!gelf_getehdr(origin, &model) || !gelf_newehdr(elf, gelf_getclass(origin)))
        return false;
    g_autoptr(GString) names = g_string_new_len("", 1);
    for (size_t i = 0; i < count; i++) {
        if (!sections[i].contents)
            continue;
        size_t size;
        const void *bytes = g_bytes_get_data(sections[i].contents, &size);
        if (!add_section(elf, SHT_PROGBITS, names->len, bytes, size))
            return false;
        g_string_append_len(names, sections[i].name, (gssize)strlen(sections[i].name) + 1);
    }
    GElf_Ehdr header = {
        .e_type = model.e_type,
        .e_machine = model.e_machine,
        .e_version = EV_CURRENT,
        .e_shstrndx = (GElf_Half)add_section(elf, SHT_STRTAB, 0, names->str, names->len),
    };
    memcpy(header.e_ident, model.e_ident, sizeof header.e_ident);
    return header.e_shstrndx && gelf_update_ehdr(elf, &header) && elf_update(elf, ELF_C_WRITE) > 0;
}

struct elf_file *elf_image_new(const struct elf_file *origin, const struct image_section *sections,
                               size_t count, struct error *error)
{
    int descriptor = memfd_create("takt-elf", MFD_CLOEXEC);
    Elf *elf = descriptor < 0 ? NULL : elf_begin(descriptor, ELF_C_WRITE, NULL);
    bool is_written = elf && write_image(elf, origin->elf, sections, count);
    if (!is_written)
        error_set(error, "cannot unpack %s in memory: %s", origin->path,
                  descriptor < 0 ? g_strerror(errno) : elf_errmsg(-1));
    elf_end(elf);
    for (size_t i = 0; i < count; i++)
        g_bytes_unref(sections[i].contents);
    if (is_written)
        return elf_file_adopt(descriptor, origin->path, error);
    if (descriptor >= 0)
        close(descriptor);
    return NULL;
}
