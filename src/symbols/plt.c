/* A stub jumps through a slot of the GOT, and the relocation of that slot names its target.
 * Reading the jump works for every linker's layout, where counting entries does not. */
#include "machine/isa/arch.h"
#include "symbols/candidates.h"

struct stub {
    uint64_t slot; /* first, as the key of a hash table */
    uint64_t address, end;
};

static bool has_stubs_in_text(const struct elf_file *file)
{
    GElf_Ehdr header;
    return gelf_getehdr(file->elf, &header) && header.e_machine == EM_PPC64;
}

static uint64_t got_address(const struct elf_file *file)
{
    /* PowerPC's stubs count from the TOC pointer, which is this far into the GOT. */
    enum {
        TOC_BIAS = 0x8000
    };
    GElf_Shdr header;
    if (has_stubs_in_text(file))
        return elf_file_section(file, ".got", &header) ? header.sh_addr + TOC_BIAS : 0;
    Elf_Data *data = elf_getdata(elf_file_section(file, ".dynamic", &header), NULL);
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(data, i, &entry); i++)
        if (entry.d_tag == DT_PLTGOT)
            return entry.d_un.d_ptr;
    return 0;
}

static void find_stubs(GHashTable *stubs, const struct elf_file *file, const char *section_name,
                       const struct arch_linkage *format)
{
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(elf_file_section(file, section_name, &header), NULL);
    if (!data || !data->d_buf)
        return;
    struct stub *previous = NULL;
    uint64_t got = got_address(file);
    for (size_t at = 0; at < data->d_size;) {
        uint64_t address = header.sh_addr + at;
        uint64_t slot;
        struct stub_code code = {(const uint8_t *)data->d_buf + at, data->d_size - at, address,
                                 got};
        size_t length = format->read_stub(&code, &slot);
        if (length) {
            bool is_alone = has_stubs_in_text(file);
            if (previous && !is_alone)
                previous->end = address;
            previous = g_new(struct stub, 1);
            *previous = (struct stub){slot, address,
                                      is_alone ? address + length : header.sh_addr + data->d_size};
            g_hash_table_add(stubs, previous);
        }
        at += (MAX(length, 1) + format->stub_alignment - 1) / format->stub_alignment *
              format->stub_alignment;
    }
}

struct namer {
    const struct arch_linkage *format;
    Elf *elf;
    GHashTable *stubs;
    GArray *resolvers; /* of struct candidate */
    GArray *candidates;
    GStringChunk *names;
};

/* `target` is NULL if unknown. */
static void add_stub(const struct namer *namer, const struct stub *stub, const char *target)
{
    g_autofree char *name = target ? g_strconcat(target, "@plt", NULL) : NULL;
    struct candidate candidate = {
        .address = stub->address,
        .end = stub->end,
        .name = name ? g_string_chunk_insert(namer->names, name) : NULL,
        .is_sized = true,
    };
    g_array_append_val(namer->candidates, candidate);
}

/* It gets each of its resolver's names, such as both strchr and index. */
static void add_indirect_stub(const struct namer *namer, const struct stub *stub, uint64_t address)
{
    add_stub(namer, stub, NULL);
    for (guint i = 0; i < namer->resolvers->len; i++) {
        const struct candidate *resolver = &g_array_index(namer->resolvers, struct candidate, i);
        if (resolver->address == address || resolver->address == (address & ~UINT64_C(1)))
            add_stub(namer, stub, resolver->name);
    }
}

/* Without an addend in the relocation, it is in the slot. */
static bool read_relocation(Elf *elf, Elf_Data *data, int index, GElf_Rela *relocation)
{
    GElf_Rel plain;
    if (!data || data->d_type != ELF_T_REL)
        return gelf_getrela(data, index, relocation);
    if (!gelf_getrel(data, index, &plain))
        return false;
    *relocation = (GElf_Rela){plain.r_offset, plain.r_info, 0};
    GElf_Phdr segment;
    for (int i = 0; !GELF_R_SYM(plain.r_info) && gelf_getphdr(elf, i, &segment); i++) {
        uint64_t within = plain.r_offset - segment.p_vaddr;
        if (segment.p_type != PT_LOAD || within >= segment.p_filesz)
            continue;
        size_t size = 0;
        const uint8_t *image = (const uint8_t *)elf_rawfile(elf, &size);
        if (image && size >= 4 && segment.p_offset + within <= size - 4)
            relocation->r_addend = little_endian_word(image + segment.p_offset + within);
    }
    return true;
}

static void name_stubs(const struct namer *namer, Elf_Scn *section, const GElf_Shdr *header)
{
    Elf_Data *relocations = elf_getdata(section, NULL);
    Elf_Scn *symbol_section = elf_getscn(namer->elf, header->sh_link);
    Elf_Data *symbols = elf_getdata(symbol_section, NULL);
    GElf_Shdr symbol_header = {0};
    gelf_getshdr(symbol_section, &symbol_header);

    GElf_Rela relocation;
    for (int i = 0; read_relocation(namer->elf, relocations, i, &relocation); i++) {
        int index = (int)GELF_R_SYM(relocation.r_info);
        bool is_indirect = GELF_R_TYPE(relocation.r_info) == namer->format->indirect_relocation;
        const struct stub *stub =
            index || is_indirect ? g_hash_table_lookup(namer->stubs, &relocation.r_offset) : NULL;
        if (!stub)
            continue;
        GElf_Sym symbol;
        if (is_indirect)
            add_indirect_stub(namer, stub, (uint64_t)relocation.r_addend);
        else if (gelf_getsym(symbols, index, &symbol))
            add_stub(namer, stub, elf_strptr(namer->elf, symbol_header.sh_link, symbol.st_name));
    }
}

static const struct arch_linkage *format_of(Elf *elf)
{
    GElf_Ehdr header;
    if (!gelf_getehdr(elf, &header))
        return NULL;
    const struct arch *arch = arch_of_elf(header.e_machine, header.e_ident[EI_CLASS] == ELFCLASS64,
                                          header.e_ident[EI_DATA] == ELFDATA2MSB);
    return arch && arch->linkage && arch->linkage->read_stub ? arch->linkage : NULL;
}

/* On MIPS, the value of a symbol that another object defines is the address of its stub. */
static void add_mips_stubs(const struct namer *namer, const struct elf_file *file)
{
    enum {
        STUB_BYTES = 16
    };
    GElf_Shdr stubs, table;
    if (!elf_file_section(file, ".MIPS.stubs", &stubs))
        return;
    Elf_Data *symbols = elf_getdata(elf_file_section(file, ".dynsym", &table), NULL);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(symbols, i, &symbol); i++)
        if (symbol.st_shndx == SHN_UNDEF && symbol.st_value - stubs.sh_addr < stubs.sh_size)
            add_stub(namer, &(struct stub){0, symbol.st_value, symbol.st_value + STUB_BYTES},
                     elf_strptr(file->elf, table.sh_link, symbol.st_name));
}

void candidates_from_plt(GArray *candidates, GStringChunk *names, const struct elf_file *file)
{
    static const char *const sections[] = {".plt", ".plt.sec", ".plt.got", ".iplt"};
    add_mips_stubs(&(struct namer){.candidates = candidates, .names = names}, file);
    const struct arch_linkage *format = format_of(file->elf);
    if (!format)
        return;
    g_autoptr(GHashTable) stubs = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        find_stubs(stubs, file, sections[i], format);
    if (has_stubs_in_text(file))
        find_stubs(stubs, file, ".text", format);

    g_autoptr(GArray) resolvers = g_array_new(FALSE, FALSE, sizeof(struct candidate));
    for (guint i = 0; i < candidates->len; i++)
        if (g_array_index(candidates, struct candidate, i).is_resolver)
            g_array_append_val(resolvers, g_array_index(candidates, struct candidate, i));

    struct namer namer = {format, file->elf, stubs, resolvers, candidates, names};
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) &&
            (header.sh_type == SHT_RELA || header.sh_type == SHT_REL) &&
            (header.sh_flags & SHF_ALLOC))
            name_stubs(&namer, section, &header);
    }
}
