#include "trace/qemu/trial_image.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <glib.h>
#include <string.h>
#include <unistd.h>

enum {
    LOAD_ADDRESS = 0x400000,
    ABI_FLAGS_OFFSET = 0x100, /* past the headers */
    PAGE_BYTES = 0x1000,
};

struct abi {
    uint32_t flags;
    bool has_mips_flags;
    uint8_t mips_flags[sizeof(Elf_MIPS_ABIFlags_v0)]; /* they choose the width of the FPU */
};

static struct abi read_abi(const struct program *program)
{
    struct abi abi = {0};
    int file = open(program->path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return abi;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ, NULL);
    GElf_Ehdr header = {0};
    gelf_getehdr(elf, &header);
    abi.flags = header.e_flags;
    GElf_Phdr segment;
    for (int i = 0; header.e_machine == EM_MIPS && gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_MIPS_ABIFLAGS)
            abi.has_mips_flags = pread(file, abi.mips_flags, sizeof abi.mips_flags,
                                       (off_t)segment.p_offset) == sizeof abi.mips_flags;
    elf_end(elf);
    close(file);
    return abi;
}

static bool write_headers(Elf *elf, const struct arch *arch, const struct abi *abi, size_t bytes)
{
    GElf_Phdr segments[] = {
        {.p_type = PT_LOAD,
         .p_flags = PF_R | PF_X,
         .p_vaddr = LOAD_ADDRESS,
         .p_filesz = bytes,
         .p_memsz = bytes,
         .p_align = PAGE_BYTES},
        {.p_type = PT_MIPS_ABIFLAGS,
         .p_offset = ABI_FLAGS_OFFSET,
         .p_filesz = sizeof abi->mips_flags},
    };
    int count = abi->has_mips_flags ? 2 : 1;
    GElf_Ehdr header;
    if (!gelf_newehdr(elf, arch->word_bytes == 8 ? ELFCLASS64 : ELFCLASS32) ||
        !gelf_newphdr(elf, count) || !gelf_getehdr(elf, &header))
        return false;
    header.e_ident[EI_DATA] = arch->is_big_endian ? ELFDATA2MSB : ELFDATA2LSB;
    header.e_type = ET_EXEC;
    header.e_machine = arch->elf_machine;
    header.e_version = EV_CURRENT;
    header.e_entry = LOAD_ADDRESS + TRIAL_CODE_OFFSET;
    header.e_flags = abi->flags;
    for (int i = 0; i < count; i++)
        if (!gelf_update_phdr(elf, i, &segments[i]))
            return false;
    return gelf_update_ehdr(elf, &header) && elf_update(elf, ELF_C_WRITE) >= 0;
}

bool trial_image_write(int file, const struct program *like, const struct assembly *code,
                       struct error *error)
{
    struct abi abi = read_abi(like);
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_WRITE, NULL);
    bool has_headers = elf && write_headers(elf, like->arch, &abi, TRIAL_CODE_OFFSET + code->size);
    elf_end(elf);
    if (!has_headers)
        return error_set(error, "cannot write the test of --values: %s", elf_errmsg(-1));
    return (pwrite(file, abi.mips_flags, sizeof abi.mips_flags, ABI_FLAGS_OFFSET) ==
                sizeof abi.mips_flags &&
            pwrite(file, code->bytes, code->size, TRIAL_CODE_OFFSET) == (ssize_t)code->size) ||
           error_set(error, "cannot write the test of --values: %s", strerror(errno));
}
