#include "tools/snippet/image.h"

#include "tools/snippet/code.h"

static uint64_t find_symbol(const struct elf_file *file, const char *name)
{
    GElf_Shdr header;
    Elf_Scn *table = elf_file_section(file, ".symtab", &header);
    Elf_Data *data = table ? elf_getdata(table, NULL) : NULL;
    GElf_Sym symbol;
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++)
        if (g_strcmp0(elf_strptr(file->elf, header.sh_link, symbol.st_name), name) == 0)
            return symbol.st_value;
    return 0;
}

static Elf_Data *contents(const struct image *image, const char *name, GElf_Shdr *header)
{
    Elf_Scn *section = elf_file_section(image->file, name, header);
    return section ? elf_getdata(section, NULL) : NULL;
}

bool image_open(struct image *image, const char *path, struct error *error)
{
    *image = (struct image){.file = elf_file_open(path, error)};
    if (!image->file)
        return false;
    GElf_Ehdr file_header;
    GElf_Shdr header;
    Elf_Data *text = contents(image, ".text", &header);
    image->latch = find_symbol(image->file, "takt_latch");
    image->done = find_symbol(image->file, "takt_done");
    if (!text || !image->latch || !image->done) {
        image_close(image);
        return error_set(error, "it never reaches its end: the compiler finds that it crashes, "
                                "exits, returns or never ends");
    }
    bool is_arm = gelf_getehdr(image->file->elf, &file_header) && file_header.e_machine == EM_ARM;
    image->mode = is_arm && find_symbol(image->file, SNIPPET_ENTRY) % 2 ? MODE_SECOND : MODE_USUAL;
    image->text = text->d_buf;
    image->size = text->d_size;
    image->start = header.sh_addr;
    return true;
}

void image_close(struct image *image)
{
    g_clear_pointer(&image->file, elf_file_close);
}

const struct decoded *image_decode(struct snippet_set *set, const struct image *image,
                                   uint64_t address)
{
    uint64_t offset = address - image->start;
    struct code_cursor cursor = {.mode = image->mode};
    return offset < image->size ? decode_cache_first(set->decoder, &cursor, image->text + offset,
                                                     image->size - offset)
                                : NULL;
}

static uint64_t find_top(struct snippet_set *set, const struct image *image)
{
    uint64_t top = image->latch;
    struct snippet_instruction at = {.address = image->latch};
    while (at.address < image->done && (at.decoded = image_decode(set, image, at.address))) {
        code_target(set, &at, &top);
        at.address += at.decoded->encoding.size;
    }
    return top;
}

/* Returns whether there was no branch. */
static bool mark_reachable(struct snippet_set *set, const struct image *image, uint64_t top,
                           bool *is_reached)
{
    bool is_straight = true;
    g_autoptr(GArray) pending = g_array_new(false, false, sizeof(uint64_t));
    g_array_append_val(pending, top);
    for (unsigned i = 0; i < pending->len; i++) {
        struct snippet_instruction at = {.address = g_array_index(pending, uint64_t, i)};
        at.decoded = image_decode(set, image, at.address);
        if (at.address == image->latch)
            continue;
        is_straight &= at.decoded && at.decoded->instruction.flow == FLOW_NEXT;
        if (!at.decoded || is_reached[at.address - image->start])
            continue;
        is_reached[at.address - image->start] = true;
        uint64_t target, next = at.address + at.decoded->encoding.size;
        if (code_target(set, &at, &target))
            g_array_append_val(pending, target);
        enum flow flow = at.decoded->instruction.flow;
        if (at.decoded->instruction.is_predicated ||
            (flow != FLOW_JUMP && flow != FLOW_INDIRECT_JUMP && flow != FLOW_RETURN))
            g_array_append_val(pending, next);
        else if (at.decoded->instruction.has_delay_slot && image_decode(set, image, next))
            is_reached[next - image->start] = true;
    }
    return is_straight;
}

void image_take_code(struct snippet_set *set, const struct image *image, struct snippet *snippet)
{
    g_autofree bool *is_reached = g_new0(bool, image->size);
    uint64_t top = find_top(set, image);
    snippet->is_straight = mark_reachable(set, image, top, is_reached);
    g_array_set_size(snippet->code, 0);
    g_byte_array_set_size(snippet->bytes, 0);
    for (uint64_t address = image->start; address < image->start + image->size; address++)
        if (is_reached[address - image->start])
            code_append(snippet, snippet->is_straight ? address - top : address,
                        image_decode(set, image, address));
}

char *image_digest(const struct image *image)
{
    static const char *const sections[] = {".text", ".rodata", ".data", ".dynstr"};
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        Elf_Data *data = contents(image, sections[i], NULL);
        if (data)
            g_checksum_update(digest, data->d_buf, (gssize)data->d_size);
    }
    return g_strdup(g_checksum_get_string(digest));
}
