/* A split unit takes its addresses from its skeleton, and libdw joins the two only by opening the
 * path that the skeleton names. So the skeletons are written again, in memory, and all name one
 * descriptor. Each unit's file is put there in turn, wherever it was found or unpacked. */
#include "symbols/split_units.h"

#include "symbols/compression.h"
#include "symbols/dwarf_package.h"
#include "symbols/elf_image.h"

#include <dwarf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct skeleton {
    size_t offset; /* of its new DIE */
    uint64_t id;
    Dwarf_Die rest; /* `addr` is NULL until it is found */
};

struct split_units {
    const struct elf_file *program, *file;
    Dwarf *dwarf;

    /* Made when the first skeleton is met. */
    GHashTable *skeletons; /* by the original's Dwarf_CU */
    int descriptor;
    struct elf_file *image;
    Dwarf *image_dwarf;
    struct dwarf_package *package;
    struct error package_fault; /* its message is empty if no package lies there */
};

struct split_units *split_units_new(const struct elf_file *program, const struct elf_file *file,
                                    Dwarf *dwarf)
{
    struct split_units *units = g_new(struct split_units, 1);
    *units =
        (struct split_units){.program = program, .file = file, .dwarf = dwarf, .descriptor = -1};
    return units;
}

void split_units_free(struct split_units *units)
{
    g_clear_pointer(&units->skeletons, g_hash_table_unref);
    dwarf_end(units->image_dwarf);
    elf_file_close(units->image);
    dwarf_package_close(units->package);
    if (units->descriptor >= 0)
        close(units->descriptor);
    g_free(units);
}

static bool is_skeleton(Dwarf_CU *unit)
{
    uint8_t type;
    return dwarf_cu_info(unit, NULL, &type, NULL, NULL, NULL, NULL, NULL) == 0 &&
           type == DW_UT_skeleton;
}

static Dwarf_Attribute *either(Dwarf_Die *die, unsigned standard, unsigned gnu,
                               Dwarf_Attribute *attribute)
{
    return dwarf_attr(die, standard, attribute) ? attribute : dwarf_attr(die, gnu, attribute);
}

#define LEB128(value) (uint8_t)((value) | 0x80), (value) >> 7

/* GNU's form of a skeleton, in DWARF 4. libdw joins it to a unit of any version. */
/* clang-format off */
static const uint8_t abbreviations[] = {
    1, DW_TAG_compile_unit, DW_CHILDREN_no,
    LEB128(DW_AT_GNU_dwo_id), DW_FORM_data8,
    DW_AT_low_pc, DW_FORM_addr,
    LEB128(DW_AT_GNU_addr_base), DW_FORM_sec_offset,
    LEB128(DW_AT_GNU_ranges_base), DW_FORM_sec_offset,
    LEB128(DW_AT_GNU_dwo_name), DW_FORM_string,
    0, 0, 0,
};
/* clang-format on */

static void write_skeleton(struct split_units *units, GByteArray *info, Dwarf_CU *unit,
                           const char *path)
{
    enum {
        HEADER_BYTES = 11, /* the length, the version, the abbreviations and the address size */
    };
    struct skeleton *skeleton = g_new0(struct skeleton, 1);
    g_hash_table_insert(units->skeletons, unit, skeleton);
    Dwarf_Die root;
    Dwarf_Attribute attribute;
    uint8_t address_size;
    Dwarf_Word start = 0, addresses = 0, ranges = 0;
    dwarf_cu_info(unit, NULL, NULL, &root, NULL, &skeleton->id, &address_size, NULL);
    dwarf_formaddr(dwarf_attr(&root, DW_AT_low_pc, &attribute), &start);
    dwarf_formudata(either(&root, DW_AT_addr_base, DW_AT_GNU_addr_base, &attribute), &addresses);
    dwarf_formudata(dwarf_attr(&root, DW_AT_GNU_ranges_base, &attribute), &ranges);

    const struct {
        uint64_t value;
        unsigned size;
    } fields[] = {{4, 2},
                  {0, 4},
                  {address_size, 1},
                  {1, 1},
                  {skeleton->id, 8},
                  {start, address_size},
                  {addresses, 4},
                  {ranges, 4}};
    g_autoptr(GByteArray) body = g_byte_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        elf_file_append_number(units->file, body, fields[i].value, fields[i].size);
    g_byte_array_append(body, (const uint8_t *)path, (guint)strlen(path) + 1);
    skeleton->offset = info->len + HEADER_BYTES;
    elf_file_append_number(units->file, info, body->len, 4);
    g_byte_array_append(info, body->data, body->len);
}

static bool write_skeletons(struct split_units *units, struct error *error)
{
    g_hash_table_remove_all(units->skeletons);
    if (units->descriptor < 0)
        units->descriptor = fcntl(units->file->descriptor, F_DUPFD_CLOEXEC, 0);
    if (units->descriptor < 0)
        return error_set(error, "cannot read %s: %s", units->file->path, g_strerror(errno));
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", units->descriptor);
    GByteArray *info = g_byte_array_new();
    for (Dwarf_CU *unit = NULL;
         dwarf_get_units(units->dwarf, unit, &unit, NULL, NULL, NULL, NULL) == 0;)
        if (is_skeleton(unit))
            write_skeleton(units, info, unit, path);
    struct image_section sections[] = {
        {".debug_info", g_byte_array_free_to_bytes(info)},
        {".debug_abbrev", g_bytes_new_static(abbreviations, sizeof abbreviations)},
        {".debug_addr", NULL},
        {".debug_ranges", NULL},
        {".debug_rnglists", NULL},
    };
    /* libdw has inflated these already, so reading them cannot fail. */
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        if (!sections[i].contents)
            compression_read_section(units->file, sections[i].name, &sections[i].contents, error);
    units->image = elf_image_new(units->file, sections, G_N_ELEMENTS(sections), error);
    if (units->image)
        units->image_dwarf = dwarf_begin_elf(units->image->elf, DWARF_C_READ, NULL);
    return units->image != NULL;
}

/* Beside the program, as GDB has it, or beside its separate debug file. */
static void open_package(struct split_units *units)
{
    g_autofree char *real = realpath(units->program->path, NULL);
    const char *const stems[] = {units->program->path, real, units->file->path};
    for (size_t i = 0; i < G_N_ELEMENTS(stems) && !units->package; i++) {
        g_autofree char *path = stems[i] ? g_strconcat(stems[i], ".dwp", NULL) : NULL;
        if (path && g_file_test(path, G_FILE_TEST_EXISTS))
            units->package = dwarf_package_open(path, &units->package_fault);
    }
}

static bool holds_unit(const struct elf_file *file, uint64_t wanted)
{
    Dwarf *dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
    bool is_found = false;
    uint8_t type;
    uint64_t id;
    for (Dwarf_CU *unit = NULL;
         !is_found && dwarf_get_units(dwarf, unit, &unit, NULL, &type, NULL, NULL) == 0;)
        is_found = type == DW_UT_split_compile &&
                   dwarf_cu_info(unit, NULL, NULL, NULL, NULL, &id, NULL, NULL) == 0 &&
                   id == wanted;
    dwarf_end(dwarf);
    return is_found;
}

static struct elf_file *open_dwo(const char *path, uint64_t id, struct error *error)
{
    struct elf_file *file = elf_file_open(path, error), *unpacked = NULL;
    if (file && (!compression_unpack_dwarf(file, &unpacked, error) || unpacked)) {
        elf_file_close(file);
        file = unpacked;
    }
    if (!file || holds_unit(file, id))
        return file;
    error_set(error, "%s is from another build", path);
    elf_file_close(file);
    return NULL;
}

/* Where the compiler wrote it, or moved along with the program. */
static struct elf_file *find_dwo(const struct split_units *units, Dwarf_Die *unit, uint64_t id,
                                 struct error *error)
{
    Dwarf_Attribute attribute;
    const char *name =
        dwarf_formstring(either(unit, DW_AT_dwo_name, DW_AT_GNU_dwo_name, &attribute));
    const char *built_in = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    if (!name)
        name = "?.dwo";
    g_autofree char *home = elf_file_directory(units->program);
    g_autofree char *debug_home = elf_file_directory(units->file);
    g_autofree char *built = g_canonicalize_filename(built_in ? built_in : ".", debug_home);
    g_autofree char *last_part = g_path_get_basename(name);
    const char *const places[][2] = {
        {built, name}, {debug_home, name}, {home, name}, {home, last_part}};
    struct elf_file *file = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(places) && !file; i++) {
        g_autofree char *path = g_canonicalize_filename(places[i][1], places[i][0]);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            file = open_dwo(path, id, error);
        else if (!error->message[0])
            error_set(error, "neither %s nor %s.dwp exists", path, units->program->path);
    }
    return file;
}

static bool join(struct split_units *units, struct skeleton *skeleton, Dwarf_Die *unit,
                 struct error *error)
{
    struct error fault = units->package_fault;
    struct elf_file *file =
        units->package ? dwarf_package_extract(units->package, skeleton->id, &fault) : NULL;
    if (!file)
        file = find_dwo(units, unit, skeleton->id, &fault);
    if (!file) {
        *error = fault;
        return false;
    }
    Dwarf_Die root;
    bool is_joined =
        dup3(file->descriptor, units->descriptor, O_CLOEXEC) >= 0 &&
        dwarf_offdie(units->image_dwarf, skeleton->offset, &root) &&
        dwarf_cu_info(root.cu, NULL, NULL, NULL, &skeleton->rest, NULL, NULL, NULL) == 0 &&
        skeleton->rest.addr;
    if (!is_joined)
        error_set(error, "a unit in %s is damaged", file->path);
    elf_file_close(file);
    return is_joined;
}

bool split_units_find(struct split_units *units, Dwarf_Die *unit, Dwarf_Die *scope,
                      struct error *error)
{
    *scope = *unit;
    if (!is_skeleton(unit->cu))
        return true;
    if (!units->skeletons) {
        units->skeletons = g_hash_table_new_full(NULL, NULL, NULL, g_free);
        open_package(units);
    }
    if (!units->image && !write_skeletons(units, error))
        return false;
    struct skeleton *skeleton = g_hash_table_lookup(units->skeletons, unit->cu);
    if (!skeleton->rest.addr && !join(units, skeleton, unit, error))
        return false;
    *scope = skeleton->rest;
    return true;
}
