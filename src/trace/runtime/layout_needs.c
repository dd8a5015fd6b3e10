#include "trace/runtime/layout_needs.h"

#include "trace/format/runtime_command.h"

#include <elf.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct text {
    const char *start;
    size_t bytes;
};

static bool holds(struct text text, const char *part)
{
    return memmem(text.start, text.bytes, part, strlen(part)) != NULL;
}

/* Linkers let one name be the end of another. */
static bool holds_name(struct text names, const char *name)
{
    return memmem(names.start, names.bytes, name, strlen(name) + 1) != NULL;
}

/* UBSan keeps no shadow. */
static bool names_runtime(struct text text)
{
    static const char *const libraries[] = {"libasan.",   "libtsan.",    "liblsan.",
                                            "libhwasan.", "_rt.asan",    "_rt.tsan",
                                            "_rt.hwasan", "_rt.memprof", "_rt.nsan"};
    for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++)
        if (holds(text, libraries[i]))
            return true;
    return false;
}

/* Gives section `index` and what it holds, which is nothing if it lies outside the file. */
static struct text read_section(struct text file, unsigned index, Elf64_Shdr *section)
{
    const Elf64_Ehdr *header = (const void *)file.start;
    uint64_t at = header->e_shoff + index * sizeof *section;
    *section = (Elf64_Shdr){0};
    if (at <= file.bytes - sizeof *section)
        memcpy(section, file.start + at, sizeof *section);
    if (section->sh_offset > file.bytes || section->sh_size > file.bytes - section->sh_offset)
        return (struct text){file.start, 0};
    return (struct text){file.start + section->sh_offset, section->sh_size};
}

static void search(struct text file, struct layout_needs *needs)
{
    const Elf64_Ehdr *header = (const void *)file.start;
    unsigned count = header->e_shnum;
    bool is_stripped = true, may_intercept = false;
    Elf64_Shdr section, strings;
    for (unsigned i = 0; i < count; i++) {
        read_section(file, i, &section);
        if (section.sh_type != SHT_SYMTAB && section.sh_type != SHT_DYNSYM)
            continue;
        struct text names = read_section(file, section.sh_link, &strings);
        needs->has_sanitizer |= holds_name(names, "san_init");
        if (section.sh_type == SHT_SYMTAB) {
            is_stripped = false;
            continue;
        }
        needs->has_sanitizer |= names_runtime(names);
        needs->moves_break |= holds_name(names, "brk");
        may_intercept = holds_name(names, "dlsym");
    }
    /* A runtime that is linked in finds libc's functions with dlsym, and has this default name. */
    for (unsigned i = 0; i < count && is_stripped && may_intercept; i++) {
        struct text constants = read_section(file, i, &section);
        if (section.sh_type == SHT_PROGBITS && !(section.sh_flags & (SHF_WRITE | SHF_EXECINSTR)))
            needs->has_sanitizer |= holds_name(constants, "SanitizerTool");
    }
}

struct layout_needs layout_needs_of(int program, uint64_t file_bytes)
{
    const char *preloaded = getenv(RUNTIME_VARIABLE_PREFIX "LD_PRELOAD");
    struct layout_needs needs = {
        .has_sanitizer = preloaded && names_runtime((struct text){preloaded, strlen(preloaded)})};
    void *file = mmap(NULL, file_bytes, PROT_READ, MAP_PRIVATE, program, 0);
    if (file != MAP_FAILED) {
        search((struct text){file, file_bytes}, &needs);
        munmap(file, file_bytes);
    }
    return needs;
}

bool layout_needs_is_sanitizer(int library)
{
    char link[sizeof "/proc/thread-self/fd/-2147483648"], path[PATH_MAX];
    (void)snprintf(link, sizeof link, "/proc/thread-self/fd/%d", library);
    ssize_t length = readlink(link, path, sizeof path);
    const char *name = length > 0 ? memrchr(path, '/', (size_t)length) : NULL;
    return name && names_runtime((struct text){name, (size_t)(path + length - name)});
}
