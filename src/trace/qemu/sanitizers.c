#include "trace/qemu/sanitizers.h"

#include <fcntl.h>
#include <gelf.h>
#include <glib.h>
#include <string.h>
#include <unistd.h>

#define ADVICE "build it without -fsanitize, or on x86-64 give --tracer native"
#define INIT_SUFFIX "san_init"

/* UBSan keeps no shadow, and runs well. */
static const struct {
    const char *symbol, *name;
} sanitizers[] = {
    {"__a" INIT_SUFFIX, "AddressSanitizer"},
    {"__t" INIT_SUFFIX, "ThreadSanitizer"},
    {"__m" INIT_SUFFIX, "MemorySanitizer"},
    {"__l" INIT_SUFFIX, "LeakSanitizer"},
    {"__hwa" INIT_SUFFIX, "HWAddressSanitizer"},
    {"__df" INIT_SUFFIX, "DataFlowSanitizer"},
    {"__n" INIT_SUFFIX, "NumericalStabilitySanitizer"},
};

/* Lowers `first` to the index of any sanitizer that the table names: ASan's runtime holds LSan's.
 */
static void search_symbols(Elf *elf, Elf_Scn *section, size_t strings, size_t *first)
{
    const Elf_Data *names = elf_getdata(elf_getscn(elf, strings), NULL);
    if (!names || !names->d_buf ||
        !memmem(names->d_buf, names->d_size, INIT_SUFFIX, sizeof INIT_SUFFIX))
        return;
    Elf_Data *symbols = elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
        /* A weak reference only asks whether the runtime is there. */
        if (symbol.st_shndx == SHN_UNDEF && GELF_ST_BIND(symbol.st_info) == STB_WEAK)
            continue;
        const char *name = elf_strptr(elf, strings, symbol.st_name);
        for (size_t j = 0; j < *first; j++)
            if (g_strcmp0(name, sanitizers[j].symbol) == 0)
                *first = j;
    }
}

static const char *find_sanitizer(int file)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
    size_t first = G_N_ELEMENTS(sanitizers);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) &&
            (header.sh_type == SHT_DYNSYM || header.sh_type == SHT_SYMTAB))
            search_symbols(elf, section, header.sh_link, &first);
    }
    elf_end(elf);
    return first < G_N_ELEMENTS(sanitizers) ? sanitizers[first].name : NULL;
}

bool sanitizers_check(const struct program *program, struct error *error)
{
    int file = open(program->path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return true; /* QEMU will say why */
    const char *name = find_sanitizer(file);
    close(file);
    if (!name)
        return true;
    error_set_kind(error, ERROR_PROGRAM_CANNOT_RUN,
                   "%s was built with %s, which cannot run under QEMU", program->path, name);
    return error_advise(error, ADVICE);
}

bool sanitizers_refuse_mapping(const char *path, unsigned tib, struct error *error)
{
    error_set_kind(error, ERROR_PROGRAM_CANNOT_RUN,
                   "%s maps %u TiB at a fixed address, as AddressSanitizer and ThreadSanitizer do, "
                   "and so cannot run under QEMU",
                   path, tib);
    return error_advise(error, "build it and its libraries without -fsanitize, and preload no "
                               "sanitizer's runtime");
}
