#include "host/measure/mark_traps.h"

#include "symbols/region_marks.h"

#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>

#ifdef __x86_64__
static const uint8_t NO_OP[] = {0x90}, TRAP[] = {0xcc};
static const uint64_t TRAP_OVERSHOOT = 1;
#define PROGRAM_COUNTER rip
#define CALL_NUMBER orig_rax
#define THIRD_ARGUMENT rdx
#else
static const uint8_t NO_OP[] = {0x1f, 0x20, 0x03, 0xd5}, TRAP[] = {0, 0, 0x20, 0xd4};
static const uint64_t TRAP_OVERSHOOT = 0;
#define PROGRAM_COUNTER pc
#define CALL_NUMBER regs[8]
#define THIRD_ARGUMENT regs[2]
#endif

struct mark_file {
    struct object *object; /* NULL if it has no marks */
    GArray *sites;
};

static struct user_regs_struct read_registers(pid_t thread)
{
    struct user_regs_struct registers = {0};
    ptrace(PTRACE_GETREGSET, thread, (long)NT_PRSTATUS,
           &(struct iovec){&registers, sizeof registers});
    return registers;
}

uint64_t mark_trap_address(pid_t thread)
{
    return read_registers(thread).PROGRAM_COUNTER - TRAP_OVERSHOOT;
}

void mark_trap_resume_at(pid_t thread, uint64_t address, bool is_past)
{
    struct user_regs_struct registers = read_registers(thread);
    registers.PROGRAM_COUNTER = address + (is_past ? sizeof TRAP : 0);
    ptrace(PTRACE_SETREGSET, thread, (long)NT_PRSTATUS,
           &(struct iovec){&registers, sizeof registers});
}

bool mark_traps_may_be_stale(pid_t thread, bool minds_unmapping)
{
    struct user_regs_struct registers = read_registers(thread);
    if (registers.CALL_NUMBER == SYS_munmap)
        return minds_unmapping;
    return (registers.CALL_NUMBER == SYS_mmap || registers.CALL_NUMBER == SYS_mprotect) &&
           (registers.THIRD_ARGUMENT & PROT_EXEC);
}

bool mark_trap_switch(pid_t thread, uint64_t address, bool is_set)
{
    uint64_t aligned = address - address % sizeof(long);
    errno = 0;
    long word = ptrace(PTRACE_PEEKTEXT, thread, aligned, NULL);
    uint8_t *code = (uint8_t *)&word + (address - aligned);
    if (errno || address % sizeof TRAP ||
        (memcmp(code, NO_OP, sizeof NO_OP) != 0 && memcmp(code, TRAP, sizeof TRAP) != 0))
        return false;
    memcpy(code, is_set ? TRAP : NO_OP, sizeof TRAP);
    return ptrace(PTRACE_POKETEXT, thread, aligned, word) == 0;
}

static void free_file(void *pointer)
{
    struct mark_file *file = pointer;
    g_clear_pointer(&file->object, object_close);
    g_array_unref(file->sites);
    g_free(file);
}

GHashTable *mark_files_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_file);
}

static const struct mark_file *find_file(GHashTable *files, const char *path)
{
    struct mark_file *file = g_hash_table_lookup(files, path);
    if (file)
        return file;
    struct error ignored;
    file = g_new(struct mark_file, 1);
    *file = (struct mark_file){object_open(path, NULL, &ignored),
                               g_array_new(false, false, sizeof(struct mark_site))};
    g_hash_table_insert(files, g_strdup(path), file);
    g_autoptr(GArray) marks = file->object ? region_marks_read(file->object) : NULL;
    for (unsigned i = 0; marks && i < marks->len; i++) {
        const struct region_mark *mark = &g_array_index(marks, struct region_mark, i);
        struct mark_site site = {.address = mark->address, .name = mark->name};
        g_array_append_val(file->sites, site);
    }
    if (!file->sites->len)
        g_clear_pointer(&file->object, object_close);
    return file;
}

void mark_files_offer_names(GHashTable *files, struct nearest *nearest)
{
    g_autoptr(GList) all = g_hash_table_get_values(files);
    for (const GList *link = all; link; link = link->next) {
        const GArray *sites = ((const struct mark_file *)link->data)->sites;
        for (unsigned i = 0; i < sites->len; i++)
            if (g_array_index(sites, struct mark_site, i).name)
                nearest_offer(nearest, g_array_index(sites, struct mark_site, i).name);
    }
}

struct mapping {
    uint64_t start, end, offset;
    const char *path;
};

/* "START-END r-xp OFFSET DEVICE INODE PATH". Returns false for all but a file's code. */
static bool read_code_mapping(const char *line, struct mapping *mapping)
{
    char *rest;
    mapping->path = strchr(line, '/');
    if (!mapping->path)
        return false;
    mapping->start = g_ascii_strtoull(line, &rest, 16);
    mapping->end = g_ascii_strtoull(rest + 1, &rest, 16);
    mapping->offset = g_ascii_strtoull(rest + strlen(" r-xp "), NULL, 16);
    return g_str_has_prefix(rest, " r-xp ") || g_str_has_prefix(rest, " rwxp ");
}

GHashTable *mark_traps_set(GHashTable *files, pid_t thread, bool only_needed)
{
    GHashTable *traps = g_hash_table_new(NULL, NULL);
    g_autofree char *path = g_strdup_printf("/proc/%d/maps", thread);
    g_autofree char *maps = NULL;
    g_auto(GStrv) lines =
        g_strsplit(g_file_get_contents(path, &maps, NULL, NULL) ? maps : "", "\n", -1);
    for (char **line = lines; *line; line++) {
        struct mapping mapping;
        if (!read_code_mapping(*line, &mapping))
            continue;
        const struct mark_file *file = find_file(files, mapping.path);
        uint64_t first = file->object ? object_address(file->object, mapping.offset) : 0;
        for (unsigned i = 0; i < file->sites->len; i++) {
            struct mark_site *site = &g_array_index(file->sites, struct mark_site, i);
            uint64_t address = mapping.start + (site->address - first);
            if (address >= mapping.start && address < mapping.end &&
                (site->is_needed || !only_needed) && mark_trap_switch(thread, address, true))
                g_hash_table_insert(traps, GSIZE_TO_POINTER(address), site);
        }
    }
    return traps;
}
