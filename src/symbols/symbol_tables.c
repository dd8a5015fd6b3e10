#include "symbols/candidates.h"

#include <string.h>

/* Arm's and RISC-V's mapping symbols ($x, $d), the assembler's temporaries, and the heads of MIPS's
 * and PowerPC's stubs name no function. */
static bool is_marker(const char *name)
{
    return name[0] == '$' || (name[0] == '.' && name[1] == 'L') ||
           strcmp(name, "_MIPS_STUBS_") == 0 || strcmp(name, "__glink_PLTresolve") == 0;
}

static bool describe(Elf *elf, const GElf_Sym *symbol, size_t strings, struct candidate *candidate)
{
    int type = GELF_ST_TYPE(symbol->st_info);
    GElf_Shdr section;
    if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) ||
        symbol->st_shndx == SHN_UNDEF || symbol->st_shndx >= SHN_LORESERVE ||
        !gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &section) ||
        !(section.sh_flags & SHF_EXECINSTR) ||
        symbol->st_value - section.sh_addr >= section.sh_size)
        return false;
    const char *name = elf_strptr(elf, strings, symbol->st_name);
    if (!name || !*name || ((type == STT_NOTYPE || !symbol->st_size) && is_marker(name)))
        return false;
    /* The lowest bit of an Arm function's value says that it is Thumb. */
    GElf_Ehdr header;
    uint64_t address = symbol->st_value;
    if (address % 2 && gelf_getehdr(elf, &header) && header.e_machine == EM_ARM)
        address--;
    *candidate = (struct candidate){
        .address = address,
        .end = symbol->st_size ? address + symbol->st_size : section.sh_addr + section.sh_size,
        .name = name,
        .is_sized = symbol->st_size != 0,
        .is_label = type == STT_NOTYPE,
        .is_local = GELF_ST_BIND(symbol->st_info) == STB_LOCAL,
        .is_resolver = type == STT_GNU_IFUNC,
    };
    return candidate->end > candidate->address;
}

/* The current version is written name@@VERSION, and older ones name@VERSION. */
static void drop_version(struct candidate *candidate, GStringChunk *names)
{
    const char *at = strchr(candidate->name + 1, '@');
    if (!at)
        return;
    candidate->is_old_version = at[1] != '@';
    candidate->name = g_string_chunk_insert_len(names, candidate->name, at - candidate->name);
}

void candidates_from_symbols(GArray *candidates, GStringChunk *names, const struct elf_file *file)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) ||
            (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        GElf_Sym symbol;
        for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
            struct candidate candidate;
            if (!describe(file->elf, &symbol, header.sh_link, &candidate))
                continue;
            if (header.sh_type == SHT_SYMTAB)
                drop_version(&candidate, names);
            g_array_append_val(candidates, candidate);
        }
    }
}

bool candidate_is_better(const struct candidate *a, const struct candidate *b)
{
    const size_t flaws[][2] = {
        {a->is_label, b->is_label},
        {a->is_resolver, b->is_resolver},
        {a->is_local, b->is_local},
        {strspn(a->name, "_"), strspn(b->name, "_")},
        {a->is_old_version, b->is_old_version},
        {strlen(a->name), strlen(b->name)},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(flaws); i++)
        if (flaws[i][0] != flaws[i][1])
            return flaws[i][0] < flaws[i][1];
    return strcmp(a->name, b->name) < 0;
}
