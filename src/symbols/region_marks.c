#include "symbols/region_marks.h"

#include "symbols/elf_file.h"

#include <string.h>

enum {
    NOTE_BEGIN = 1,
    NOTE_END = 2,
};

static const char OWNER[] = "takt";

static bool read_mark(Elf *elf, const GElf_Nhdr *note, const uint8_t *body,
                      struct region_mark *mark)
{
    size_t width = gelf_fsize(elf, ELF_T_ADDR, 1, EV_CURRENT);
    if ((note->n_type != NOTE_BEGIN && note->n_type != NOTE_END) || note->n_descsz <= width ||
        body[note->n_descsz - 1])
        return false;
    bool is_big_endian = elf_getident(elf, NULL)[EI_DATA] == ELFDATA2MSB;
    *mark = (struct region_mark){0, note->n_type == NOTE_BEGIN ? (const char *)body + width : NULL};
    for (size_t i = 0; i < width; i++)
        mark->address = mark->address << 8 | body[is_big_endian ? i : width - 1 - i];
    return true;
}

GArray *region_marks_read(struct object *object)
{
    GArray *marks = g_array_new(false, false, sizeof(struct region_mark));
    const struct elf_file *file = object_file(object);
    Elf_Data *data = elf_getdata(elf_file_section(file, ".note.takt", NULL), NULL);
    GElf_Nhdr note;
    size_t owner, body;
    for (size_t at = 0; data && (at = gelf_getnote(data, at, &note, &owner, &body));) {
        const uint8_t *bytes = data->d_buf;
        struct region_mark mark;
        /* A linker gives the marks of code that it drops an address near 0. */
        if (note.n_namesz == sizeof OWNER && memcmp(bytes + owner, OWNER, sizeof OWNER) == 0 &&
            read_mark(file->elf, &note, bytes + body, &mark) &&
            object_holds_code(object, mark.address))
            g_array_append_val(marks, mark);
    }
    return marks;
}
