#include "sim/code/code.h"

#include "sim/code/call_shapes.h"
#include "sim/code/region_map.h"
#include "symbols/elf_file.h"

enum {
    SMALLEST_PAGE = 4096
};

static void free_object(void *pointer)
{
    struct code_object *object = pointer;
    if (object->symbols)
        object_close(object->symbols);
    g_hash_table_destroy(object->entries);
    g_hash_table_destroy(object->stubs);
    g_array_unref(object->bounds);
    g_free(object->path);
    g_free(object);
}

void code_init(struct code *code, struct decode_cache *decoder, const struct selection *selection,
               const char *main_path, const char *sysroot)
{
    *code = (struct code){.decoder = decoder,
                          .selection = selection,
                          .main_path = main_path,
                          .sysroot = sysroot,
                          .objects = g_ptr_array_new_with_free_func(free_object),
                          .blocks = g_ptr_array_new(),
                          .follows_calls = selection->functions[0] || selection->region_count,
                          .regions = region_map_new(selection),
                          .routines = g_array_new(false, false, sizeof(struct code_routine)),
                          .routine_numbers = g_hash_table_new(NULL, NULL)};
    code->is_indirect = g_new0(bool, g_strv_length((char **)selection->functions) + 1);
}

void code_clear(struct code *code)
{
    object_close(code->expected);
    g_ptr_array_unref(code->objects);
    g_ptr_array_unref(code->blocks);
    g_array_unref(code->routines);
    g_hash_table_destroy(code->routine_numbers);
    g_free(code->is_indirect);
    region_map_free(code->regions);
    arena_free(&code->arena);
}

struct entry_search {
    GHashTable *entries;
    unsigned place;
    bool *is_indirect;
};

static void note_entry(void *context, const struct function *function)
{
    struct entry_search *search = context;
    if (function->is_resolver)
        *search->is_indirect = true;
    else
        g_hash_table_insert(search->entries, (void *)&function->address,
                            GUINT_TO_POINTER(search->place + 1));
}

static void find_entries(struct code *code, struct code_object *object)
{
    const char *const *names = code->selection->functions;
    for (unsigned place = 0; names[place]; place++) {
        struct entry_search search = {object->entries, place, &code->is_indirect[place]};
        object_find_functions(object->symbols, names[place], note_entry, &search);
        g_autofree char *stub = g_strconcat(names[place], "@plt", NULL);
        search.entries = object->stubs;
        object_find_functions(object->symbols, stub, note_entry, &search);
    }
}

/* No trace tells which code a resolver picked, so an indirect function starts at its stubs. Its
 * resolver's object has always begun to run before them. */
static unsigned place_entered(const struct code *code, const struct code_block *block)
{
    const struct code_object *object = block->object;
    unsigned stub = GPOINTER_TO_UINT(g_hash_table_lookup(object->stubs, &block->object_address));
    if (stub && code->is_indirect[stub - 1])
        return stub;
    const struct arch_linkage *linkage = decode_cache_tables(code->decoder)->cpu->arch->linkage;
    uint64_t entry = block->object_address;
    if (linkage && block->function && entry - block->function->address == linkage->local_entry)
        entry = block->function->address;
    return GPOINTER_TO_UINT(g_hash_table_lookup(object->entries, &entry));
}

/* The C library's lines take longer to unpack than a short program takes to run, so they are begun
 * as soon as its dynamic linker runs. */
static void expect_c_library(struct code *code, const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    if (code->objects->len || !g_str_has_prefix(name, "ld-linux"))
        return;
    g_autofree char *directory = g_path_get_dirname(path);
    g_autofree char *library = g_build_filename(directory, "libc.so.6", NULL);
    struct error ignored;
    code->expected = object_open(library, code->sysroot, &ignored);
    if (code->expected)
        object_read_ahead(code->expected);
}

static struct object *open_symbols(struct code *code, const char *path)
{
    struct error ignored; /* its code is still counted, by offset */
    if (code->expected && g_str_equal(object_file(code->expected)->path, path))
        return g_steal_pointer(&code->expected);
    if (selection_is_all(code->selection))
        expect_c_library(code, path);
    return object_open(path, code->sysroot, &ignored);
}

static bool starts_with_any(const char *text, const char *const *prefixes)
{
    while (*prefixes && !g_str_has_prefix(text, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

static bool runs_threads(const char *path)
{
    static const char *const names[] = {"libgomp", "libomp",     "libiomp",  "libc.so", "libc-2",
                                        "ld-",     "libpthread", "linux-vd", NULL};
    g_autofree char *name = g_path_get_basename(path);
    return starts_with_any(name, names);
}

bool code_is_thread_runtime(const struct code_block *block)
{
    static const char *const linked_in[] = {"gomp_", "__kmp", "_ZL19__kmp", "start_thread", NULL};
    return block->object->runs_threads ||
           (block->is_named && starts_with_any(block->function->symbol, linked_in));
}

static struct code_object *add_object(struct code *code, const char *path)
{
    struct code_object *object = g_new0(struct code_object, 1);
    object->number = code->objects->len;
    object->path = g_strdup(path);
    object->symbols = path ? open_symbols(code, path) : NULL;
    object->is_main = g_strcmp0(path, code->main_path) == 0;
    object->runs_threads = path && runs_threads(path);
    object->entries = g_hash_table_new(g_int64_hash, g_int64_equal);
    object->stubs = g_hash_table_new(g_int64_hash, g_int64_equal);
    object->bounds = g_array_new(false, false, sizeof(struct bound));
    if (object->symbols) {
        find_entries(code, object);
        region_map_add_object(code, object);
    }
    /* Without a selection, every object will be in the profile. */
    if (object->symbols && selection_is_all(code->selection))
        object_read_ahead(object->symbols);
    g_ptr_array_add(code->objects, object);
    return object;
}

static struct code_object *find_object(struct code *code, const char *path)
{
    if (code->latest_object && g_strcmp0(code->latest_object->path, path) == 0)
        return code->latest_object;
    for (unsigned i = 0; i < code->objects->len; i++) {
        struct code_object *object = code->objects->pdata[i];
        if (g_strcmp0(object->path, path) == 0)
            return object;
    }
    return add_object(code, path);
}

void code_add_main(struct code *code, const char *path)
{
    find_object(code, path)->is_main = true;
}

static void locate(struct code *code, const struct trace_block *traced, struct code_block *block)
{
    struct code_object *object = code->latest_object = find_object(code, traced->path);
    block->object = object;
    block->file_offset = traced->file_offset;
    block->object_address = traced->path ? traced->file_offset : traced->address;
    if (!object->symbols)
        return;
    block->object_address = object_address(object->symbols, traced->file_offset);
    if (code->follows_calls)
        block->function = object_function_at(object->symbols, block->object_address);
    if (code->selection->functions[0])
        block->enters = place_entered(code, block);
}

/* QEMU 7.2 lists an x86 instruction that straddles a page twice: cut short at the end of one block,
 * where it does not run, and whole at the start of the next. */
static bool is_cut_short(const struct code *code, const struct decoded *decoded, uint64_t address)
{
    return !decoded->instruction.opcode &&
           !decode_cache_tables(code->decoder)->cpu->arch->instruction_bytes &&
           SMALLEST_PAGE - address % SMALLEST_PAGE < LONGEST_INSTRUCTION;
}

/* QEMU parts a branch from its delay slot at the end of a page. The slot, which it translates
 * next, is then a block that ends as the branch would have. */
static void join_delay_slot(struct code *code, struct code_block *slot)
{
    enum {
        LOOK_BACK = 16
    };
    for (unsigned back = 1; back <= MIN(code->blocks->len, LOOK_BACK); back++) {
        const struct code_block *earlier = code->blocks->pdata[code->blocks->len - back];
        if (earlier->end != slot->address || !earlier->count ||
            !code_block_last(earlier)->has_delay_slot)
            continue;
        struct decoded *own = arena_take(&code->arena, sizeof *own);
        *own = *slot->instructions[0];
        own->instruction.delayed_flow = code_block_last(earlier)->flow;
        slot->instructions[0] = own;
        return;
    }
}

static struct code_block *new_block(struct code *code, unsigned room)
{
    struct code_block *block = arena_take(
        &code->arena, sizeof *block + room * (sizeof(struct decoded *) + sizeof *block->timed));
    block->timed = (struct timed_instruction *)&block->instructions[room];
    return block;
}

struct code_block *code_slice(struct code *code, const struct code_block *block, unsigned first,
                              unsigned count)
{
    uint64_t skipped = 0;
    for (unsigned i = 0; i < first; i++)
        skipped += block->instructions[i]->encoding.size;
    struct code_block *slice = new_block(code, count);
    slice->address = slice->end = block->address + skipped;
    slice->object = block->object;
    slice->object_address = block->object_address + skipped;
    for (; slice->count < count; slice->count++) {
        slice->instructions[slice->count] = block->instructions[first + slice->count];
        slice->end += slice->instructions[slice->count]->encoding.size;
    }
    return slice;
}

static void leave_out_harness(const struct code *code, struct code_block *block)
{
    uint64_t end = block->end;
    if (block->address >= code->harness_end || end <= code->harness_start)
        return;
    block->end = block->address;
    for (block->count = 0; block->end < code->harness_start; block->count++)
        block->end += block->instructions[block->count]->encoding.size;
    if (end == code->harness_end)
        block->harness_bytes = (uint16_t)(end - block->end);
}

struct code_block *code_define(struct code *code, const struct trace_block *traced)
{
    struct code_block *block = new_block(code, traced->count);
    block->address = block->end = traced->address;
    const uint8_t *bytes = traced->bytes;
    const struct arch *arch = decode_cache_tables(code->decoder)->cpu->arch;
    struct code_run run = {traced->address, bytes, traced->sizes, traced->count};
    struct code_cursor cursor = {.mode = arch->mode_of ? arch->mode_of(&run) : MODE_USUAL};
    decode_cache_expect(code->decoder, cursor.mode, &run);
    for (unsigned i = 0; i < traced->count; bytes += traced->sizes[i++]) {
        const struct decoded *decoded =
            decode_cache_next(code->decoder, &cursor, bytes, traced->sizes[i]);
        if (i && i + 1 == traced->count && is_cut_short(code, decoded, block->end))
            break;
        block->instructions[block->count++] = decoded;
        block->end += decoded->encoding.size;
    }
    leave_out_harness(code, block);
    if (block->count == 1 && block->address % SMALLEST_PAGE == 0)
        join_delay_slot(code, block);
    locate(code, traced, block);
    if (code->follows_calls)
        call_shape_block(code, block);
    if (!code->ignores_regions)
        region_map_cut(code, block);
    g_ptr_array_add(code->blocks, block);
    return block;
}

struct code_block *code_define_decoded(struct code *code, uint64_t address,
                                       const struct decoded *const *instructions, unsigned count)
{
    struct code_block *block = new_block(code, count);
    block->address = block->end = address;
    for (; block->count < count; block->count++) {
        block->instructions[block->count] = instructions[block->count];
        block->end += instructions[block->count]->encoding.size;
    }
    locate(code, &(struct trace_block){.address = address}, block);
    g_ptr_array_add(code->blocks, block);
    return block;
}
