#include "tools/snippet/snippet.h"
#include "base/temporary.h"

#include "tools/snippet/inputs.h"

#include <string.h>

static void snippet_free(void *pointer)
{
    struct snippet *snippet = pointer;
    if (snippet->failure)
        g_free(snippet->failure->line);
    g_free(snippet->failure);
    g_free(snippet->name);
    g_array_unref(snippet->code);
    g_byte_array_unref(snippet->bytes);
    g_ptr_array_unref(snippet->warnings);
    recipe_free(snippet->recipe);
    g_free(snippet);
}

void snippet_set_free(struct snippet_set *set)
{
    if (!set)
        return;
    struct snippet_context *snippet_context = set->snippet_context;
    g_ptr_array_unref(snippet_context->paths);
    temporary_remove(snippet_context->folder);
    g_hash_table_unref(snippet_context->names);
    assembler_free(snippet_context->assembler);
    g_free(snippet_context);
    g_ptr_array_unref(set->snippets);
    disassembler_free(set->disassembler);
    decode_cache_free(set->decoder);
    g_clear_pointer(&set->cpu, cpu_free);
    g_free(set);
}

static bool is_file_of(const struct snippet_input *input, const char *ending)
{
    const char *dot = strrchr(input->text, '.');
    return input->kind == INPUT_FILE && dot && g_ascii_strcasecmp(dot, ending) == 0;
}

static void add_file(struct snippet_set *set, const struct snippet_input *input)
{
    void (*add)(struct snippet_set *, struct source *) = NULL;
    if (input->kind == INPUT_HEX_FILE)
        add = add_hex_file;
    else if (is_file_of(input, ".c"))
        add = add_c_file;
    else if (is_file_of(input, ".s"))
        add = add_assembly_file;
    else if (is_file_of(input, ".asm"))
        add = add_asm_file;

    struct error error;
    error_set(&error, "'%s' is neither a .c nor a .s file", input->text);
    error_advise(&error, "give code with -c, --asm or --hex, and a list of blocks with --hex-file");
    struct source *file = add ? source_read(input->text, &error) : NULL;
    if (!file) {
        snippet_context_fail_file(set, input->text, &error);
        return;
    }
    add(set, file);
    source_unref(file);
}

static void add_inputs(struct snippet_set *set)
{
    const struct snippet_input *inputs = (void *)set->request->inputs->data;
    unsigned count = set->request->inputs->len;
    for (unsigned i = 0; i < count; i++)
        set->snippet_context->has_c |= inputs[i].kind == INPUT_C || is_file_of(&inputs[i], ".c");
    for (unsigned i = 0; i < count; i++) {
        if (inputs[i].kind == INPUT_C)
            add_c(set, inputs[i].text);
        else if (inputs[i].kind == INPUT_ASSEMBLY)
            add_assembly(set, inputs[i].text);
        else if (inputs[i].kind == INPUT_HEX)
            add_hex(set, inputs[i].text);
        else
            add_file(set, &inputs[i]);
    }
}

static GBytes *identity_of(const struct snippet *snippet)
{
    const char *digest = snippet->recipe ? snippet->recipe->digest : NULL;
    return digest ? g_bytes_new_static(digest, strlen(digest))
                  : g_bytes_new_static(snippet->bytes->data, snippet->bytes->len);
}

static void find_twins(struct snippet_set *set)
{
    g_autoptr(GHashTable) firsts =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    for (unsigned i = 0; i < set->snippets->len; i++) {
        struct snippet *snippet = set->snippets->pdata[i];
        if (snippet->failure)
            continue;
        g_autoptr(GBytes) identity = identity_of(snippet);
        snippet->same_code_as = g_hash_table_lookup(firsts, identity);
        if (!snippet->same_code_as)
            g_hash_table_insert(firsts, g_bytes_ref(identity), snippet);
    }
}

static int by_port_name(const void *first, const void *second, void *context)
{
    const struct timing_tables *tables = context;
    return strverscmp(tables->port_names[*(const unsigned *)first],
                      tables->port_names[*(const unsigned *)second]);
}

static void sort_ports(struct snippet_set *set)
{
    const struct timing_tables *tables = decode_cache_tables(set->decoder);
    for (unsigned port = 0; port < tables->port_count; port++)
        set->port_order[port] = port;
    qsort_r(set->port_order, tables->port_count, sizeof *set->port_order, by_port_name,
            (void *)tables);
}

static bool open_tools(struct snippet_set *set, struct error *error)
{
    const struct snippet_request *request = set->request;
    const struct arch *arch = request->arch || request->cpu ? request->arch : arch_named("x86_64");
    return (set->cpu = cpu_load_changed(request->cpu, arch, request->changes, error)) &&
           (set->decoder = decode_cache_new(set->cpu, error)) &&
           (set->disassembler = disassembler_new(set->cpu->arch, error)) &&
           (set->snippet_context->assembler = assembler_new(set->cpu->arch, error));
}

struct snippet_set *snippet_set_new(const struct snippet_request *request, struct error *error)
{
    struct snippet_set *set = g_new0(struct snippet_set, 1);
    set->request = request;
    set->snippets = g_ptr_array_new_with_free_func(snippet_free);
    set->snippet_context = g_new0(struct snippet_context, 1);
    set->snippet_context->names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    set->snippet_context->paths = g_ptr_array_new_with_free_func(g_free);
    if (!open_tools(set, error)) {
        snippet_set_free(set);
        return NULL;
    }
    sort_ports(set);
    add_inputs(set);
    find_twins(set);
    return set;
}

const char *snippet_text(const struct snippet_set *set, const struct decoded *decoded,
                         uint64_t address)
{
    return disassembler_text_in(set->disassembler, decoded->encoding.mode, decoded->encoding.bytes,
                                decoded->encoding.size, address);
}
