#include "symbols/long_lines.h"

#include <elfutils/libdwfl.h>
#include <glib.h>
#include <string.h>

/* A table starts with a 32-bit length, or with all ones and then a 64-bit length. */
enum {
    SHORT_BYTES = 4,
    LONG_BYTES = 8,
};

static void write_long(uint8_t *bytes, uint64_t value, bool is_big_endian)
{
    value = is_big_endian ? GUINT64_TO_BE(value) : GUINT64_TO_LE(value);
    memcpy(bytes, &value, sizeof value);
}

void *long_lines_fix(const struct elf_file *file)
{
    if (strcmp(dwfl_version(NULL), "0.192") != 0)
        return NULL;
    /* libdw reads the raw view. The other is made first, so that it keeps the true size. */
    Elf_Scn *section = elf_file_section(file, ".debug_line", NULL);
    Elf_Data *data = elf_rawdata(section, NULL);
    if (!data || !data->d_buf || !elf_getdata(section, NULL))
        return NULL;
    bool is_big_endian = elf_getident(file->elf, NULL)[EI_DATA] == ELFDATA2MSB;
    const uint8_t *tables = data->d_buf;
    uint8_t *copy = NULL;
    for (size_t at = 0; data->d_size - at >= SHORT_BYTES + LONG_BYTES;) {
        uint64_t length = elf_file_read_number(file, tables + at, SHORT_BYTES);
        at += SHORT_BYTES;
        if (length == UINT32_MAX) {
            if (!copy)
                copy = memcpy(g_malloc0(data->d_size + SHORT_BYTES), tables, data->d_size);
            length = elf_file_read_number(file, tables + at, LONG_BYTES);
            write_long(copy + at, length + SHORT_BYTES, is_big_endian);
            at += LONG_BYTES;
        }
        at += MIN(length, data->d_size - at);
    }
    if (copy) {
        data->d_buf = copy;
        data->d_size += SHORT_BYTES; /* so that the last table still fits */
    }
    return copy;
}
