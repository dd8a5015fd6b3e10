/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "trace/plugin/hermetic_imports.h"

#include "trace/plugin/patch.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

static uintptr_t dynamic_value(const struct link_map *map, int64_t tag)
{
    for (const Elf64_Dyn *entry = map->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

static void *at(uintptr_t address)
{
    return (void *)address; /* NOLINT(performance-no-int-to-ptr): ELF's tables hold integers. */
}

/* glibc has already made the addresses in the dynamic section absolute. */
static bool replace_in(const struct link_map *map, int64_t table_tag, int64_t size_tag,
                       const struct import *imports)
{
    const Elf64_Rela *relocations = at(dynamic_value(map, table_tag));
    const Elf64_Sym *symbols = at(dynamic_value(map, DT_SYMTAB));
    const char *names = at(dynamic_value(map, DT_STRTAB));
    size_t count = dynamic_value(map, size_tag) / sizeof *relocations;
    for (size_t i = 0; i < count; i++) {
        size_t symbol = ELF64_R_SYM(relocations[i].r_info);
        for (const struct import *import = imports; symbol && import->name; import++)
            if (strcmp(names + symbols[symbol].st_name, import->name) == 0 &&
                !patch_data(at(map->l_addr + relocations[i].r_offset),
                            (const void *)&import->replacement, sizeof import->replacement))
                return false;
    }
    return true;
}

bool imports_replace(const struct import *imports)
{
    struct link_map *map;
    return dlinfo(dlopen(NULL, RTLD_LAZY), RTLD_DI_LINKMAP, (void *)&map) == 0 &&
           replace_in(map, DT_JMPREL, DT_PLTRELSZ, imports) &&
           replace_in(map, DT_RELA, DT_RELASZ, imports);
}
