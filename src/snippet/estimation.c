#include "snippet/code.h"
#include "snippet/snippet.h"

#include "snippet/traced.h"

#include <string.h>

enum {
    MOST_NAMED = 4
};

/* Lists the mnemonics of the instructions that pass a test, each once. */
static char *name_those(const struct snippet_set *set, const struct steady_state *state,
                        bool (*is_wanted)(const struct steady_instruction *))
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < state->instructions->len && names->len <= MOST_NAMED; i++) {
        const struct steady_instruction *instruction =
            &g_array_index(state->instructions, struct steady_instruction, i);
        if (!is_wanted(instruction))
            continue;
        const char *text = snippet_text(set, instruction->decoded, 0);
        size_t prefix = g_str_has_prefix(text, "lock ") || g_str_has_prefix(text, "rep ") ? 5 : 0;
        g_autofree char *name = g_strndup(text, prefix + strcspn(text + prefix, " "));
        if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
            g_ptr_array_add(names, g_strdup(names->len == MOST_NAMED ? "..." : name));
    }
    g_ptr_array_add(names, NULL);
    return g_strjoinv(", ", (char **)names->pdata);
}

static bool is_unmodelled(const struct steady_instruction *instruction)
{
    return !instruction->decoded->timing->is_modelled;
}

static bool is_system_call(const struct steady_instruction *instruction)
{
    return instruction->decoded->instruction.is_syscall;
}

static bool is_on_chain(const struct steady_instruction *instruction)
{
    return instruction->is_on_chain;
}

static bool is_serialising(const struct steady_instruction *instruction)
{
    return instruction->decoded->instruction.ordering != ORDERING_NONE;
}

static void add_warnings(const struct snippet_set *set, struct snippet *snippet,
                         const struct steady_state *state)
{
    g_autofree char *unmodelled = name_those(set, state, is_unmodelled);
    if (*unmodelled)
        g_ptr_array_add(snippet->warnings,
                        g_strdup_printf("%s has no model of %s, so a default cost stands in",
                                        set->cpu->name, unmodelled));
    g_autofree char *calls = name_those(set, state, is_system_call);
    if (*calls)
        g_ptr_array_add(
            snippet->warnings,
            g_strdup("it makes system calls, and the estimate leaves out the kernel's time"));
}

bool snippet_estimate(struct snippet_set *set, struct snippet *snippet, struct steady_state *state,
                      struct error *error)
{
    *state = (struct steady_state){0};
    bool is_looped =
        set->request->is_looped || snippet->is_loop_body || snippet->language == LANGUAGE_C;
    bool is_done = snippet->is_straight
                       ? steady_block_in(set->decoder, code_mode(snippet), snippet->bytes->data,
                                         snippet->bytes->len,
                                         is_looped ? STEADY_LOOPED : STEADY_UNROLLED, state, error)
                       : traced_estimate(set, snippet, state, error);
    if (is_done)
        add_warnings(set, snippet, state);
    return is_done;
}

static char *name_ports(const struct snippet_set *set, uint32_t ports)
{
    const struct timing_tables *tables = decode_cache_tables(set->decoder);
    GString *text = g_string_new(ports & (ports - 1) ? "ports" : "port");
    const char *separator = " ";
    for (unsigned i = 0; i < tables->port_count; i++) {
        unsigned port = set->port_order[i];
        if (ports >> port & 1) {
            g_string_append_printf(text, "%s%s", separator, tables->port_names[port]);
            separator = ", ";
        }
    }
    return g_string_free(text, false);
}

static char *phrase_with(const char *phrase, char *names)
{
    g_autofree char *owned = names;
    return *owned ? g_strdup_printf("%s (%s)", phrase, owned) : g_strdup(phrase);
}

char *snippet_bottleneck(const struct snippet_set *set, const struct steady_state *state)
{
    switch (state->bottleneck) {
    case BOTTLENECK_DEPENDENCY:
        return phrase_with(state->chain_crosses_memory ? "dependency chain through memory"
                                                       : "dependency chain",
                           name_those(set, state, is_on_chain));
    case BOTTLENECK_PORTS:
        return name_ports(set, state->busiest_ports);
    case BOTTLENECK_WIDTH:
        return g_strdup("width of the core");
    case BOTTLENECK_FRONTEND:
        return g_strdup("front end (fetching and decoding)");
    case BOTTLENECK_MISPREDICT:
        return g_strdup_printf("mispredicted branches (%.2f each time)", state->mispredicts);
    case BOTTLENECK_MEMORY:
        return g_strdup("memory (cache misses)");
    case BOTTLENECK_SERIALISING:
        return phrase_with("serialising instruction", name_those(set, state, is_serialising));
    default:
        return g_strdup("none");
    }
}
