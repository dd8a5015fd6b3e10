/* Instruments: tools/snippet/source.c tools/snippet/context.c tools/snippet/code.c */
#include "snippets.h"

#include "fuzz.h"

enum {
    FILES_FOR_A_SET = 1000 /* a set is slow to make, but keeps all that it has decoded */
};

static struct snippet_set *empty_set(void)
{
    static struct snippet_request request;
    static struct snippet_set *set;
    static unsigned uses;
    if (uses++ % FILES_FOR_A_SET == 0) {
        struct error error;
        if (!request.inputs) {
            request.inputs = g_array_new(false, false, sizeof(struct snippet_input));
            request.setups = g_ptr_array_new();
        }
        snippet_set_free(set);
        set = snippet_set_new(&request, &error);
    }
    g_ptr_array_set_size(set->snippets, 0);
    g_hash_table_remove_all(set->snippet_context->names);
    return set;
}

void snippets_read(void (*add)(struct snippet_set *, struct source *), const char *bytes,
                   size_t size)
{
    struct error error;
    struct source *file = source_read(fuzz_file(bytes, size), &error);
    if (!file)
        return;
    struct snippet_set *set = empty_set();
    add(set, file);
    g_assert_true(set->snippets->len > 0);
    source_unref(file);
}
