#include "symbols/variables.h"

#include "symbols/elf_file.h"

struct variable variable_at(const struct elf_file *file, uint64_t address)
{
    if (!file || !elf_file_is_unchanged(file))
        return (struct variable){0};
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) ||
            (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        GElf_Sym symbol;
        for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
            if (GELF_ST_TYPE(symbol.st_info) != STT_OBJECT || symbol.st_shndx == SHN_UNDEF ||
                address - symbol.st_value >= symbol.st_size)
                continue;
            const char *name = elf_strptr(file->elf, header.sh_link, symbol.st_name);
            if (name && *name)
                return (struct variable){name, symbol.st_value, symbol.st_size};
        }
    }
    return (struct variable){0};
}
