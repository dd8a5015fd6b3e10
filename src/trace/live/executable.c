#include "trace/live/executable.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <glib.h>
#include <unistd.h>

struct file {
    const char *name;
    int descriptor;
    uint64_t size;
};

static bool refuse(const struct file *file, const char *reason, struct error *error)
{
    return error_set_kind(error, ERROR_PROGRAM_CANNOT_RUN, "cannot run %s: %s", file->name, reason);
}

static bool refuse_as_damaged(const struct file *file, struct error *error)
{
    refuse(file, "the ELF file is truncated or damaged", error);
    return error_advise(error, "build or copy it again");
}

static const char *machine_name(uint16_t machine)
{
    static const struct {
        uint16_t machine;
        const char *name;
    } known[] = {
        {EM_386, "i386"},        {EM_X86_64, "x86-64"}, {EM_ARM, "Arm"},
        {EM_AARCH64, "AArch64"}, {EM_RISCV, "RISC-V"},  {EM_MIPS, "MIPS"},
        {EM_PPC, "PowerPC"},     {EM_PPC64, "PowerPC"}, {EM_S390, "s390"},
        {EM_SPARCV9, "SPARC"},   {EM_68K, "m68k"},      {EM_LOONGARCH, "LoongArch"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        if (known[i].machine == machine)
            return known[i].name;
    return "an unknown architecture";
}

static bool check_variant(const struct arch *arch, const struct file *file, uint32_t flags,
                          struct error *error)
{
    const char *variant = arch->foreign_variant ? arch->foreign_variant(flags) : NULL;
    if (!variant)
        return true;
    g_autofree char *reason = g_strdup_printf("it is for %s, which takt does not support", variant);
    refuse(file, reason, error);
    return error_advise(error, "build it with the default flags of %s-gcc", arch->gnu_triple);
}

static bool find_arch(struct program *program, const struct file *file, const GElf_Ehdr *header,
                      struct error *error)
{
    bool is_64_bit = header->e_ident[EI_CLASS] == ELFCLASS64;
    bool is_big_endian = header->e_ident[EI_DATA] == ELFDATA2MSB;
    program->arch = arch_of_elf(header->e_machine, is_64_bit, is_big_endian);
    if (program->arch)
        return check_variant(program->arch, file, header->e_flags, error);
    g_autofree char *reason = g_strdup_printf(
        "it is for %s (%d-bit, %s-endian, ELF machine %u), which takt does not support",
        machine_name(header->e_machine), is_64_bit ? 64 : 32, is_big_endian ? "big" : "little",
        header->e_machine);
    g_autoptr(GString) supported = g_string_new(NULL);
    for (const struct arch *const *arch = arch_all; *arch; arch++)
        g_string_append_printf(supported, "%s%s", supported->len ? ", " : "", (*arch)->name);
    refuse(file, reason, error);
    return error_advise(error, "build it for one of: %s", supported->str);
}

static bool read_interpreter(struct program *program, const struct file *file,
                             const GElf_Phdr *segment)
{
    char path[PATH_MAX] = "";
    if (segment->p_filesz >= sizeof path ||
        pread(file->descriptor, path, segment->p_filesz, (off_t)segment->p_offset) <= 0)
        return false;
    program->interpreter = g_strdup(path);
    return true;
}

static bool read_segments(struct program *program, const struct file *file, Elf *elf, int count)
{
    for (int i = 0; i < count; i++) {
        GElf_Phdr segment;
        if (!gelf_getphdr(elf, i, &segment))
            return false;
        if (segment.p_type == PT_LOAD && segment.p_filesz > 0 &&
            (segment.p_offset > file->size || segment.p_filesz > file->size - segment.p_offset))
            return false;
        if (segment.p_type == PT_INTERP && !program->interpreter &&
            !read_interpreter(program, file, &segment))
            return false;
    }
    return count > 0;
}

static bool inspect_elf(struct program *program, const struct file *file, Elf *elf,
                        struct error *error)
{
    GElf_Ehdr header;
    if (!elf || !gelf_getehdr(elf, &header))
        return refuse_as_damaged(file, error);
    if (header.e_type == ET_REL) {
        refuse(file, "it is an object file, not a program", error);
        return error_advise(error, "link it first");
    }
    if (header.e_type != ET_EXEC && header.e_type != ET_DYN)
        return refuse(file, "it is an ELF file, but not a program", error);
    if (header.e_entry == 0) {
        refuse(file, "it is a library, with no entry point", error);
        return error_advise(error, "run a program that uses it");
    }
    if (!find_arch(program, file, &header, error))
        return false;
    return read_segments(program, file, elf, header.e_phnum) || refuse_as_damaged(file, error);
}

static bool inspect_file(struct program *program, const struct file *file, struct error *error)
{
    char start[256] = "";
    if (pread(file->descriptor, start, sizeof start - 1, 0) < 0)
        return refuse(file, strerror(errno), error);
    if (g_str_has_prefix(start, "#!")) {
        start[strcspn(start, "\r\n")] = '\0';
        g_autofree char *interpreter = g_strescape(g_strstrip(start + 2), NULL);
        /* env would exec the interpreter, out of the trace's sight. */
        const char *after_env = strstr(interpreter, "/env ");
        refuse(file, "it is a script, not an ELF program", error);
        return error_advise(error, "run its interpreter: takt run -- %s %s",
                            after_env ? after_env + strlen("/env ") : interpreter, file->name);
    }
    if (g_str_has_prefix(start, "\xef\xbb\xbf#!")) {
        refuse(file, "a byte order mark hides its #! line from Linux", error);
        return error_advise(error, "save it as UTF-8 without a BOM");
    }
    if (!g_str_has_prefix(start, ELFMAG)) {
        refuse(file, "it is not an ELF program", error);
        return error_advise(error,
                            "takt runs compiled Linux programs, and scripts that start with #!");
    }
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file->descriptor, ELF_C_READ, NULL);
    bool is_program = inspect_elf(program, file, elf, error);
    elf_end(elf);
    return is_program;
}

bool executable_inspect(struct program *program, const char *name, struct error *error)
{
    struct file file = {.name = name, .descriptor = open(program->path, O_RDONLY | O_CLOEXEC)};
    if (file.descriptor < 0)
        return refuse(&file, strerror(errno), error);
    file.size = lseek(file.descriptor, 0, SEEK_END);
    bool is_program = inspect_file(program, &file, error);
    close(file.descriptor);
    return is_program;
}
