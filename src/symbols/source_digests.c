#include "symbols/source_digests.h"

#include <dwarf.h>
#include <string.h>

/* After a read past the end, it stays broken and gives zeros. Guests are little-endian. */
struct cursor {
    const uint8_t *at, *end;
    size_t offset_size;
    bool is_broken;
};

struct entry_format {
    size_t count;
    struct {
        uint64_t content, form;
    } fields[UINT8_MAX];
};

static bool skip(struct cursor *cursor, uint64_t size)
{
    cursor->is_broken |= size > (uint64_t)(cursor->end - cursor->at);
    if (!cursor->is_broken)
        cursor->at += size;
    return !cursor->is_broken;
}

static uint64_t read_fixed(struct cursor *cursor, size_t size)
{
    const uint8_t *bytes = cursor->at;
    uint64_t value = 0;
    if (skip(cursor, size))
        while (size--)
            value = value << 8 | bytes[size];
    return value;
}

static uint64_t read_leb128(struct cursor *cursor)
{
    uint64_t value = 0, byte = 0x80;
    for (unsigned shift = 0; shift < 64 && byte & 0x80; shift += 7) {
        byte = read_fixed(cursor, 1);
        value |= (byte & 0x7f) << shift;
    }
    return value;
}

static void skip_value(struct cursor *cursor, uint64_t form)
{
    switch (form) {
    case DW_FORM_string:
        skip(cursor, strnlen((const char *)cursor->at, (size_t)(cursor->end - cursor->at)) + 1);
        break;
    case DW_FORM_line_strp:
    case DW_FORM_strp:
        skip(cursor, cursor->offset_size);
        break;
    case DW_FORM_udata:
        read_leb128(cursor);
        break;
    case DW_FORM_data1:
        skip(cursor, 1);
        break;
    case DW_FORM_data2:
        skip(cursor, 2);
        break;
    case DW_FORM_data16:
        skip(cursor, MD5_SIZE);
        break;
    default:
        cursor->is_broken = true;
    }
}

/* Returns the number of entries that follow. */
static uint64_t read_format(struct cursor *cursor, struct entry_format *format)
{
    format->count = read_fixed(cursor, 1);
    for (size_t i = 0; i < format->count; i++) {
        format->fields[i].content = read_leb128(cursor);
        format->fields[i].form = read_leb128(cursor);
    }
    uint64_t entries = read_leb128(cursor);
    return format->count ? entries : 0;
}

/* Returns the entry's MD5, or NULL. Assemblers fill in zeros for a file that has none. */
static const uint8_t *read_entry(struct cursor *cursor, const struct entry_format *format)
{
    static const uint8_t none[MD5_SIZE];
    const uint8_t *md5 = none;
    for (size_t i = 0; i < format->count; i++) {
        if (format->fields[i].content == DW_LNCT_MD5 && format->fields[i].form == DW_FORM_data16)
            md5 = cursor->at;
        skip_value(cursor, format->fields[i].form);
    }
    return cursor->is_broken || memcmp(md5, none, MD5_SIZE) == 0 ? NULL : md5;
}

static bool skip_to_directories(struct cursor *cursor)
{
    cursor->offset_size = read_fixed(cursor, 4) == UINT32_MAX ? 8 : 4;
    skip(cursor, cursor->offset_size == 8 ? 8 : 0);
    if (read_fixed(cursor, 2) != 5)
        return false;
    /* Two sizes, the header's length, and five parameters of the line program. */
    skip(cursor, 2 + cursor->offset_size + 5);
    return skip(cursor, read_fixed(cursor, 1) - 1); /* the standard opcodes' lengths */
}

void source_digests_each(const struct elf_file *file, Dwarf_Die *unit,
                         void (*found)(void *context, const char *name, const uint8_t *md5),
                         void *context)
{
    /* libdw has inflated the section, if it was compressed. */
    Elf_Data *data = elf_getdata(elf_file_section(file, ".debug_line", NULL), NULL);
    Dwarf_Attribute attribute;
    Dwarf_Word offset;
    Dwarf_Files *files;
    if (!data || !data->d_buf ||
        dwarf_formudata(dwarf_attr(unit, DW_AT_stmt_list, &attribute), &offset) != 0 ||
        dwarf_getsrcfiles(unit, &files, NULL) != 0)
        return;
    struct cursor cursor = {.at = data->d_buf, .end = (const uint8_t *)data->d_buf + data->d_size};
    if (!skip(&cursor, offset) || !skip_to_directories(&cursor))
        return;
    struct entry_format format;
    for (uint64_t left = read_format(&cursor, &format); left && !cursor.is_broken; left--)
        read_entry(&cursor, &format);
    uint64_t count = read_format(&cursor, &format);
    for (uint64_t i = 0; i < count && !cursor.is_broken; i++) {
        const uint8_t *md5 = read_entry(&cursor, &format);
        const char *name = dwarf_filesrc(files, i, NULL, NULL);
        if (md5 && name)
            found(context, name, md5);
    }
}
