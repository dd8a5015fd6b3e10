#include "symbols/compression.h"

#include "symbols/elf_image.h"

#include <errno.h>
#include <libdeflate.h>
#include <lzma.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

enum {
    COMPRESSED_BY_ZSTD = 2, /* ELFCOMPRESS_ZSTD, which glibc 2.36 lacks */
    MAX_RATIO = 1 << 15,    /* zstd's: a block of 4 bytes repeats one byte up to 128 Ki times */
    MAX_XZ_BYTES = 1 << 30,
};

static bool refuse(const struct elf_file *file, const char *name, const char *cause,
                   struct error *error)
{
    return error_set(error, "cannot unpack %s in %s: %s", name, file->path, cause);
}

/* Each returns NULL, or why it failed. */
static const char *unpack_zstd(void *bytes, size_t size, const void *packed, size_t packed_size)
{
    size_t made = ZSTD_decompress(bytes, size, packed, packed_size);
    return made == size ? NULL : ZSTD_isError(made) ? ZSTD_getErrorName(made) : "its size is wrong";
}

/* libelf's own way, through zlib, is slower, and would be much of a short run. */
static const char *unpack_zlib(void *bytes, size_t size, const void *packed, size_t packed_size)
{
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    if (!inflater)
        return "out of memory";
    enum libdeflate_result result =
        libdeflate_zlib_decompress(inflater, packed, packed_size, bytes, size, NULL);
    libdeflate_free_decompressor(inflater);
    return result == LIBDEFLATE_SUCCESS    ? NULL
           : result == LIBDEFLATE_BAD_DATA ? "it is not sound zlib data"
                                           : "its size is wrong";
}

static GBytes *read_packed(const struct elf_file *file, Elf_Scn *section, const char *name,
                           GElf_Chdr header, struct error *error)
{
    const Elf_Data *raw = elf_rawdata(section, NULL);
    size_t start = gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT), size = header.ch_size;
    g_autofree void *bytes = NULL;
    const char *cause;
    if (header.ch_type != ELFCOMPRESS_ZLIB && header.ch_type != COMPRESSED_BY_ZSTD)
        cause = "unknown compression type";
    else if (!raw || raw->d_size < start || size / MAX_RATIO > raw->d_size)
        cause = "its size is wrong";
    else if (!(bytes = g_try_malloc(size + 1)))
        cause = "out of memory";
    else
        cause = (header.ch_type == ELFCOMPRESS_ZLIB ? unpack_zlib : unpack_zstd)(
            bytes, size, (char *)raw->d_buf + start, raw->d_size - start);
    if (!cause)
        return g_bytes_new_take(g_steal_pointer(&bytes), size);
    refuse(file, name, cause, error);
    return NULL;
}

static GBytes *read_section(const struct elf_file *file, Elf_Scn *section, const char *name,
                            struct error *error)
{
    GElf_Chdr header;
    if (gelf_getchdr(section, &header))
        return read_packed(file, section, name, header, error);
    const Elf_Data *data = elf_getdata(section, NULL);
    if (data)
        return g_bytes_new_static(data->d_buf, data->d_size);
    refuse(file, name, elf_errmsg(-1), error);
    return NULL;
}

bool compression_read_section(const struct elf_file *file, const char *name, GBytes **contents,
                              struct error *error)
{
    Elf_Scn *section = elf_file_section(file, name, NULL);
    *contents = section ? read_section(file, section, name, error) : NULL;
    return !section || *contents;
}

/* NULL unless libdw is to read the section. */
static const char *debug_name(const struct elf_file *file, Elf_Scn *section)
{
    size_t names;
    GElf_Shdr header;
    if (elf_getshdrstrndx(file->elf, &names) != 0 || !gelf_getshdr(section, &header) ||
        header.sh_type == SHT_NOBITS || (header.sh_flags & SHF_GROUP))
        return NULL;
    const char *name = elf_strptr(file->elf, names, header.sh_name);
    if (!name)
        return NULL;
    return g_str_has_prefix(name, ".debug_") || g_str_equal(name, ".gnu_debugaltlink") ? name
                                                                                       : NULL;
}

static bool has_packed_dwarf(const struct elf_file *file)
{
    GElf_Chdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
        if (gelf_getchdr(section, &header) && debug_name(file, section))
            return true;
    return false;
}

bool compression_unpack_dwarf(const struct elf_file *file, struct elf_file **unpacked,
                              struct error *error)
{
    *unpacked = NULL;
    if (!has_packed_dwarf(file))
        return true;
    g_autoptr(GArray) sections = g_array_new(false, false, sizeof(struct image_section));
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        struct image_section copy = {.name = debug_name(file, section)};
        if (!copy.name)
            continue;
        copy.contents = read_section(file, section, copy.name, error);
        if (!copy.contents) {
            for (unsigned i = 0; i < sections->len; i++)
                g_bytes_unref(g_array_index(sections, struct image_section, i).contents);
            return false;
        }
        g_array_append_val(sections, copy);
    }
    *unpacked = elf_image_new(file, (struct image_section *)sections->data, sections->len, error);
    return *unpacked != NULL;
}

/* Returns NULL, or why it failed. */
static const char *write_xz(int descriptor, const Elf_Data *packed)
{
    lzma_stream stream = {.next_in = packed->d_buf, .avail_in = packed->d_size};
    lzma_ret status = lzma_stream_decoder(&stream, MAX_XZ_BYTES, 0);
    bool is_written = true;
    while (status == LZMA_OK && is_written && stream.total_out < MAX_XZ_BYTES) {
        uint8_t buffer[16384];
        stream.next_out = buffer;
        stream.avail_out = sizeof buffer;
        status = lzma_code(&stream, LZMA_FINISH);
        ssize_t size = stream.next_out - buffer;
        is_written = write(descriptor, buffer, (size_t)size) == size;
    }
    lzma_end(&stream);
    if (!is_written || status == LZMA_MEM_ERROR)
        return "out of memory";
    if (status == LZMA_OK || status == LZMA_MEMLIMIT_ERROR)
        return "it needs over 1 GiB";
    return status == LZMA_STREAM_END ? NULL : "it is not sound xz data";
}

bool compression_unpack_symbols(const struct elf_file *file, struct elf_file **unpacked,
                                struct error *error)
{
    static const char name[] = ".gnu_debugdata";
    *unpacked = NULL;
    const Elf_Data *packed = elf_rawdata(elf_file_section(file, name, NULL), NULL);
    if (!packed)
        return true;
    int descriptor = memfd_create("takt-elf", MFD_CLOEXEC);
    if (descriptor < 0)
        return refuse(file, name, g_strerror(errno), error);
    const char *cause = write_xz(descriptor, packed);
    if (cause) {
        close(descriptor);
        return refuse(file, name, cause, error);
    }
    *unpacked = elf_file_adopt(descriptor, file->path, error);
    return *unpacked || refuse(file, name, "it holds no ELF file", error);
}
