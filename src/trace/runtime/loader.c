#include "trace/runtime/loader.h"

#include "trace/agent/calls.h"
#include "trace/runtime/files.h"
#include "trace/runtime/layout.h"
#include "trace/runtime/memory.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define DAMAGED "the ELF file is truncated or damaged"

enum {
    MAX_SEGMENTS = 65536 / sizeof(Elf64_Phdr) /* as in Linux */
};

struct image {
    const char *path;
    int descriptor;
    uint64_t file_bytes;
    Elf64_Ehdr header;
    Elf64_Phdr segments[MAX_SEGMENTS];
    uint64_t start, end, alignment; /* of what it loads, by its own addresses */
    uint64_t bias;
};

static bool fail(const struct image *image, const char *reason)
{
    (void)fprintf(stderr, "cannot load %s: %s\n", image->path, reason);
    return false;
}

static bool read_at(const struct image *image, void *to, uint64_t bytes, uint64_t offset)
{
    return pread(image->descriptor, to, bytes, (off_t)offset) == (ssize_t)bytes;
}

static bool is_sound(const struct image *image, const Elf64_Phdr *segment)
{
    if (segment->p_filesz > segment->p_memsz || segment->p_vaddr > LAYOUT_END ||
        segment->p_memsz > LAYOUT_END - segment->p_vaddr)
        return false;
    return !segment->p_filesz || (segment->p_offset <= image->file_bytes &&
                                  segment->p_filesz <= image->file_bytes - segment->p_offset &&
                                  (segment->p_vaddr - segment->p_offset) % PAGE_BYTES == 0);
}

static bool measure(struct image *image)
{
    image->start = UINT64_MAX;
    image->alignment = PAGE_BYTES;
    for (unsigned i = 0; i < image->header.e_phnum; i++) {
        const Elf64_Phdr *segment = &image->segments[i];
        if (segment->p_type != PT_LOAD)
            continue;
        if (!is_sound(image, segment))
            return false;
        if (segment->p_vaddr < image->start)
            image->start = page_floor(segment->p_vaddr);
        if (segment->p_vaddr + segment->p_memsz > image->end)
            image->end = page_ceiling(segment->p_vaddr + segment->p_memsz);
        if (segment->p_align > image->alignment && !(segment->p_align & (segment->p_align - 1)))
            image->alignment = segment->p_align;
    }
    return image->start < image->end;
}

static bool read_headers(struct image *image)
{
    Elf64_Ehdr *header = &image->header;
    image->file_bytes = (uint64_t)lseek(image->descriptor, 0, SEEK_END);
    if (!read_at(image, header, sizeof *header, 0) || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
        return fail(image, "it is not an ELF program");
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_machine != EM_X86_64)
        return fail(image, "it is not for x86-64");
    if (header->e_type != ET_EXEC && header->e_type != ET_DYN)
        return fail(image, "it is an ELF file, but not a program");
    if (header->e_phentsize != sizeof(Elf64_Phdr) || header->e_phnum > MAX_SEGMENTS ||
        !read_at(image, image->segments, header->e_phnum * sizeof(Elf64_Phdr), header->e_phoff) ||
        !measure(image))
        return fail(image, DAMAGED);
    return true;
}

static int64_t map_segment(const struct image *image, const Elf64_Phdr *segment)
{
    int protection = (segment->p_flags & PF_R ? PROT_READ : 0) |
                     (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                     (segment->p_flags & PF_X ? PROT_EXEC : 0);
    uint64_t start = image->bias + segment->p_vaddr, next = page_floor(start);
    uint64_t file_end = start + segment->p_filesz, end = page_ceiling(start + segment->p_memsz);
    if (segment->p_filesz) {
        uint64_t offset = page_floor(segment->p_offset);
        int64_t result = memory_map(next, file_end - next, protection, MAP_PRIVATE | MAP_FIXED,
                                    image->descriptor, offset);
        if (result < 0)
            return result;
        calls_note_loaded(image->descriptor, offset, next);
        next = page_ceiling(file_end);
        if (segment->p_memsz > segment->p_filesz && protection & PROT_WRITE)
            memset(as_pointer(file_end), 0, next - file_end);
    } else if (next < start && memory_is_mapped(next)) {
        next += PAGE_BYTES; /* the segment before ends in that page */
    }
    if (next >= end)
        return 0;
    return memory_map(next, end - next, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
}

/* Finds room at `hint`, or wherever a mapping would go. */
static int64_t choose_bias(struct image *image, uint64_t hint)
{
    uint64_t bytes = image->end - image->start + image->alignment - PAGE_BYTES;
    int64_t room = memory_map(hint & -image->alignment, bytes, PROT_NONE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (room < 0)
        return room;
    image->bias = ((room + image->alignment - 1) & -image->alignment) - image->start;
    return memory_unmap(room, bytes);
}

static bool map_image(struct image *image, uint64_t hint)
{
    int64_t result = image->header.e_type == ET_DYN ? choose_bias(image, hint) : 0;
    for (unsigned i = 0; i < image->header.e_phnum && result >= 0; i++)
        if (image->segments[i].p_type == PT_LOAD && image->segments[i].p_memsz)
            result = map_segment(image, &image->segments[i]);
    return result >= 0 || fail(image, strerror((int)-result));
}

static const Elf64_Phdr *find_segment(const struct image *image, uint32_t type)
{
    for (unsigned i = 0; i < image->header.e_phnum; i++)
        if (image->segments[i].p_type == type)
            return &image->segments[i];
    return NULL;
}

static bool read_interpreter(const struct image *image, char path[PATH_MAX])
{
    const Elf64_Phdr *segment = find_segment(image, PT_INTERP);
    if (!segment)
        return true;
    return (segment->p_filesz > 1 && segment->p_filesz <= PATH_MAX &&
            read_at(image, path, segment->p_filesz, segment->p_offset) &&
            !path[segment->p_filesz - 1]) ||
           fail(image, DAMAGED);
}

static uint64_t choose_layout(const struct image *program)
{
    layout_choose(layout_needs_of(program->descriptor, program->file_bytes),
                  program->header.e_type == ET_EXEC ? program->start : 0,
                  program->end - program->start);
    return layout.program;
}

/* For the program itself, `interpreter` gets the path that the file names, if any. */
static bool load(struct image *image, const char *path, char *interpreter)
{
    image->path = path;
    image->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (image->descriptor < 0)
        return fail(image, strerror(errno));
    bool is_loaded = read_headers(image) &&
                     (!interpreter || read_interpreter(image, interpreter)) &&
                     map_image(image, interpreter ? choose_layout(image) : 0);
    close(image->descriptor);
    return is_loaded;
}

static uint64_t address_of_headers(const struct image *image)
{
    for (unsigned i = 0; i < image->header.e_phnum; i++) {
        const Elf64_Phdr *segment = &image->segments[i];
        uint64_t inside = image->header.e_phoff - segment->p_offset;
        if (segment->p_type == PT_LOAD && inside < segment->p_filesz)
            return image->bias + segment->p_vaddr + inside;
    }
    return image->bias + image->start + image->header.e_phoff;
}

bool loader_load(const char *path, struct loaded_program *program)
{
    static struct image image, interpreter;
    char named[PATH_MAX] = "", buffer[PATH_MAX];
    if (!load(&image, path, named))
        return false;
    memory_start_heap(image.bias + image.end);
    if (named[0] && !load(&interpreter, files_under_sysroot(named, buffer), NULL))
        return false;
    layout_finish_loading();
    const struct image *first = named[0] ? &interpreter : &image;
    const Elf64_Phdr *stack = find_segment(&image, PT_GNU_STACK);
    *program = (struct loaded_program){.start = first->bias + first->header.e_entry,
                                       .entry = image.bias + image.header.e_entry,
                                       .headers = address_of_headers(&image),
                                       .header_count = image.header.e_phnum,
                                       .interpreter_base = interpreter.bias,
                                       .has_executable_stack = stack && stack->p_flags & PF_X};
    return true;
}
