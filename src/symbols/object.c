#include "symbols/object.h"

#include "base/nearest.h"
#include "symbols/compression.h"
#include "symbols/debug_file.h"
#include "symbols/function_table.h"
#include "symbols/inlining.h"
#include "symbols/line_table.h"
#include "symbols/name_index.h"
#include "symbols/names.h"

#include <string.h>

struct object {
    struct elf_file *file;
    char *sysroot;
    char *build_id;
    GArray *segments; /* of GElf_Phdr: the loaded ones */

    /* Read when first needed. Each may stay NULL. */
    bool tried_functions, tried_lines;
    struct elf_file *debug;
    struct elf_file *kept_symbols; /* from .gnu_debugdata */
    struct function_table *functions;
    struct name_index *names;
    unsigned name_searches;
    struct line_table *lines;
    GThread *line_reader; /* until it is joined, `debug` and `lines_fault` are its own */
    struct error symbols_fault, lines_fault; /* their messages are empty if there is none */
};

struct object *object_open(const char *path, const char *sysroot, struct error *error)
{
    struct elf_file *file = elf_file_open(path, error);
    if (!file)
        return NULL;
    struct object *object = g_new0(struct object, 1);
    object->file = file;
    object->sysroot = g_strdup(sysroot);
    object->build_id = elf_file_build_id(file);
    object->segments = g_array_new(FALSE, FALSE, sizeof(GElf_Phdr));
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD)
            g_array_append_val(object->segments, segment);
    return object;
}

void object_close(struct object *object)
{
    if (!object)
        return;
    if (object->line_reader)
        object->lines = g_thread_join(object->line_reader);
    line_table_free(object->lines);
    name_index_free(object->names);
    function_table_free(object->functions);
    elf_file_close(object->debug);
    elf_file_close(object->kept_symbols);
    elf_file_close(object->file);
    g_array_unref(object->segments);
    g_free(object->build_id);
    g_free(object->sysroot);
    g_free(object);
}

const char *object_build_id(struct object *object)
{
    return object->build_id;
}

const struct elf_file *object_file(const struct object *object)
{
    return object->file;
}

static bool holds(const struct object *object, uint64_t address, unsigned flag)
{
    for (guint i = 0; i < object->segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(object->segments, GElf_Phdr, i);
        if ((segment->p_flags & flag) && address - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}

bool object_holds_code(const struct object *object, uint64_t address)
{
    return holds(object, address, PF_X);
}

bool object_holds_data(const struct object *object, uint64_t address)
{
    return holds(object, address, PF_W);
}

uint64_t object_code_start(const struct object *object)
{
    /* ELF has loaded segments in order of address. */
    for (guint i = 0; i < object->segments->len; i++)
        if (g_array_index(object->segments, GElf_Phdr, i).p_flags & PF_X)
            return g_array_index(object->segments, GElf_Phdr, i).p_vaddr;
    return 0;
}

uint64_t object_address(struct object *object, uint64_t file_offset)
{
    /* Mappings are whole pages, so the offset may lie just outside every segment. */
    uint64_t address = file_offset, min_distance = UINT64_MAX;
    for (guint i = 0; i < object->segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(object->segments, GElf_Phdr, i);
        uint64_t into = file_offset - segment->p_offset;
        if (into < segment->p_filesz)
            return segment->p_vaddr + into;
        uint64_t distance = file_offset < segment->p_offset ? -into : into - segment->p_filesz;
        if ((segment->p_flags & PF_X) && distance < min_distance) {
            min_distance = distance;
            address = segment->p_vaddr + into;
        }
    }
    return address;
}

static struct function_table *functions_of(struct object *object)
{
    if (!object->tried_functions && elf_file_is_unchanged(object->file)) {
        if (!elf_file_has_dwarf(object->file))
            object->debug = debug_file_find(object->file, object->sysroot);
        if (!object->debug)
            compression_unpack_symbols(object->file, &object->kept_symbols, &object->symbols_fault);
        object->functions =
            function_table_new(object->file, object->debug ? object->debug : object->kept_symbols);
    }
    object->tried_functions = true;
    return object->functions;
}

static void *read_lines(void *argument)
{
    struct object *object = argument;
    return line_table_new(object->file, object->debug ? object->debug : object->file,
                          object->sysroot, &object->lines_fault);
}

/* Only from a separate file: those are the compressed ones, and nothing else reads them. */
void object_read_ahead(struct object *object)
{
    if (!object->tried_lines && !object->line_reader && functions_of(object) && object->debug)
        object->line_reader = g_thread_try_new("takt-lines", read_lines, object, NULL);
}

static struct line_table *lines_of(struct object *object)
{
    if (object->tried_lines)
        return object->lines;
    object->tried_lines = true;
    if (object->line_reader)
        object->lines = g_thread_join(g_steal_pointer(&object->line_reader));
    else if (functions_of(object) && elf_file_is_unchanged(object->file))
        object->lines = read_lines(object);
    return object->lines;
}

const struct function *object_function_at(struct object *object, uint64_t address)
{
    return functions_of(object) ? function_table_at(object->functions, address) : NULL;
}

struct variable object_variable_at(struct object *object, uint64_t address)
{
    struct variable own = variable_at(object->file, address);
    if (own.symbol)
        return own;
    lines_of(object); /* it finds the debug file, and waits for the thread that reads it */
    return variable_at(object->debug ? object->debug : object->kept_symbols, address);
}

struct source_line object_line_at(struct object *object, uint64_t address)
{
    return lines_of(object) ? line_table_last_at(object->lines, address) : (struct source_line){0};
}

struct source_line object_function_line(struct object *object, const struct function *function)
{
    return lines_of(object) ? line_table_first_at(object->lines, function->address)
                            : (struct source_line){0};
}

bool object_has_lines(struct object *object)
{
    return lines_of(object) != NULL;
}

bool object_check_symbols(struct object *object, struct error *error)
{
    functions_of(object);
    return !object->symbols_fault.message[0] ||
           error_set(error, "%s", object->symbols_fault.message);
}

bool object_check_debug_info(struct object *object, uint64_t address, struct error *error)
{
    Dwarf_Die scope, *unit = lines_of(object) ? line_table_unit_at(object->lines, address) : NULL;
    if (object->lines_fault.message[0])
        return error_set(error, "%s", object->lines_fault.message);
    return !unit || line_table_scope(object->lines, unit, &scope, error);
}

const char *object_source_md5(struct object *object, const char *file, uint64_t address)
{
    return lines_of(object) ? line_table_md5(object->lines, file, address) : NULL;
}

bool object_is_older_than(const struct object *object, struct timespec modified)
{
    struct timespec own = object->file->status.st_mtim;
    return own.tv_sec != modified.tv_sec ? own.tv_sec < modified.tv_sec
                                         : own.tv_nsec < modified.tv_nsec;
}

GPtrArray *object_inlined_calls(struct object *object, const uint64_t *addresses, size_t count,
                                const struct inlined_call **innermost)
{
    return inlining_find(lines_of(object), addresses, count, innermost);
}

static void load(void *object, void *unused)
{
    (void)unused;
    lines_of(object);
}

void object_load_all(struct object *const *objects, size_t count)
{
    if (!count) /* a pool would leave a thread of GLib's in libtakt's caller */
        return;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    int threads = (int)MIN(g_get_num_processors(), count);
    GThreadPool *pool = g_thread_pool_new(load, NULL, threads, TRUE, NULL);
    if (!pool)
        return;
    for (size_t i = 0; i < count; i++)
        if (g_hash_table_add(seen, objects[i]))
            g_thread_pool_push(pool, objects[i], NULL);
    g_thread_pool_free(pool, FALSE, TRUE);
}

static void search_names(struct object *object, const char *name,
                         void (*visit)(void *context, const char *symbol,
                                       const struct function *function),
                         void *context)
{
    enum {
        SEARCHES_WORTH_AN_INDEX = 64
    };
    if (!functions_of(object))
        return;
    if (!object->names && ++object->name_searches > SEARCHES_WORTH_AN_INDEX)
        object->names = name_index_new(object->functions);
    if (object->names)
        name_index_each(object->names, name, visit, context);
    else
        function_table_each_name(object->functions, visit, context);
}

struct finder {
    const char *name;
    void (*found)(void *context, const struct function *function);
    void *context;
    const struct function *last;
    size_t count;
};

static void match(void *context, const char *symbol, const struct function *function)
{
    struct finder *finder = context;
    if (function == finder->last || !name_means(finder->name, symbol) || name_is_cold_part(symbol))
        return;
    finder->last = function;
    finder->count++;
    finder->found(finder->context, function);
}

size_t object_find_functions(struct object *object, const char *name,
                             void (*found)(void *context, const struct function *function),
                             void *context)
{
    struct finder finder = {.name = name, .found = found, .context = context};
    search_names(object, name, match, &finder);
    return finder.count;
}

struct qualifier {
    const char *name;
    char *stub, *ending; /* "name@plt" and "::name" */
    char *whole;
    bool is_doubtful;
};

static void qualify(void *context, const char *symbol, const struct function *function)
{
    (void)function;
    struct qualifier *qualifier = context;
    const char *scope_end = g_strrstr(qualifier->ending, "::");
    if (!strstr(symbol, scope_end + 2))
        return;
    if (name_means(qualifier->name, symbol) || name_means(qualifier->stub, symbol))
        qualifier->is_doubtful = true;
    g_autofree char *brief = name_brief(symbol);
    if (!g_str_has_suffix(brief, qualifier->ending))
        return;
    if (!qualifier->whole)
        qualifier->whole = g_strdup(brief);
    else if (strcmp(qualifier->whole, brief) != 0)
        qualifier->is_doubtful = true;
}

char *object_qualify_function(struct object *object, const char *name)
{
    g_autofree char *stub = g_strconcat(name, "@plt", NULL);
    g_autofree char *ending = g_strconcat("::", name, NULL);
    struct qualifier qualifier = {.name = name, .stub = stub, .ending = ending};
    search_names(object, name, qualify, &qualifier);
    if (qualifier.is_doubtful)
        g_clear_pointer(&qualifier.whole, g_free);
    return qualifier.whole;
}

struct suggester {
    struct nearest nearest;
    char *best; /* owns the text that `nearest.best` points into */
};

static void offer(void *context, const char *symbol, const struct function *function)
{
    (void)function;
    struct suggester *suggester = context;
    if (g_str_has_suffix(symbol, "@plt"))
        return;
    const char *before = suggester->nearest.best;
    char *name = name_brief(symbol);
    nearest_offer(&suggester->nearest, name);
    /* The user may have left out the namespace or class. */
    const char *scope_end = g_strrstr(name, "::");
    if (scope_end)
        nearest_offer(&suggester->nearest, scope_end + 2);
    if (suggester->nearest.best == before) {
        g_free(name);
    } else {
        g_free(suggester->best);
        suggester->best = name;
    }
}

char *object_suggest_function(struct object *const *objects, size_t count, const char *name)
{
    struct suggester suggester = {.nearest.typed = name};
    for (size_t i = 0; i < count; i++)
        if (objects[i] && functions_of(objects[i]))
            function_table_each_name(objects[i]->functions, offer, &suggester);
    return suggester.best;
}
