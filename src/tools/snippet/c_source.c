#include "tools/snippet/c_source.h"

#include "tools/snippet/c_scan.h"

#include <string.h>

enum {
    /* Pointers start this far apart: on cache lines, but not at the same place in a page. */
    POINTER_SPACING = 65536 + 320,
    POINTER_PLACES = SNIPPET_SCRATCH_BYTES / 2 / POINTER_SPACING,
    /* Compilers size inline assembly by its lines, and copy none that seems this large. */
    LATCH_LINES = 64,
};

static const char *const common_headers[] = {
    "stdbool.h", "stddef.h", "stdint.h", "stdatomic.h", "stdio.h", "stdlib.h", "string.h",
    "assert.h",  "ctype.h",  "float.h",  "limits.h",    "math.h",  "time.h",
};

/* takt_hide makes a value unknown, and takt_need makes it needed, both at no cost. Every branch of
 * these macros must compile for every type, so each works on a stand-in where the type is another.
 * The classes are those of __builtin_classify_type; a vector's is -1 or 19, by the compiler's age.
 */
static const char macros[] =
    "#define takt_class(v) __builtin_classify_type(v)\n"
    "#define takt_is(q, v) \\\n"
    "    __builtin_types_compatible_p(__typeof__(&v), __typeof__(((void)0, v)) q *)\n"
    "#define takt_is_scalar(v) (takt_is(, v) || takt_is(volatile, v))\n"
    "#define takt_is_whole(v) (takt_class(v) >= 1 && takt_class(v) <= 4)\n"
    "#define takt_is_number(v) (takt_is_scalar(v) && (takt_is_whole(v) || takt_class(v) == 8))\n"
    "#define takt_is_pointer(v) (takt_is_scalar(v) && takt_class(v) == 5)\n"
    "#define takt_in_integer(v) (takt_is(, v) && (takt_is_whole(v) || takt_class(v) == 5))\n"
    "#define takt_in_vector(v) (takt_is(, v) && __builtin_choose_expr(takt_is(, v), \\\n"
    "    takt_class(v) == 8 ? sizeof v <= takt_real_bytes : \\\n"
    "    (takt_class(v) == -1 || takt_class(v) == 19) && sizeof v >= 8 && \\\n"
    "    sizeof v <= takt_vector_bytes, 0))\n"
    "#define takt_pick(test, v, other) __builtin_choose_expr(test(v), v, other)\n"
    "#define takt_start(v, offset) \\\n"
    "    if (takt_in_vector(v)) takt_pick(takt_in_vector, v, takt_real) = \\\n"
    "        (__typeof__(takt_pick(takt_in_vector, v, takt_real))){0}; \\\n"
    "    else if (!takt_in_integer(v)) __builtin_memset((void *)&v, 0, sizeof v); \\\n"
    "    if (takt_is_number(v)) takt_pick(takt_is_number, v, takt_real) = 1; \\\n"
    "    if (takt_is_pointer(v)) \\\n"
    "        takt_pick(takt_is_pointer, v, takt_pointer) = (void *)(takt_scratch + offset);\n"
    "#define takt_expose(v) \\\n"
    "    if (!takt_in_integer(v) && !takt_in_vector(v)) __asm__ volatile(\"\" : : \"r\"(&v));\n"
    "#ifdef __OPTIMIZE__\n"
    "#define takt_if_held(v, integer_operands, vector_operands) \\\n"
    "    if (takt_in_integer(v)) __asm__ volatile(\"\" integer_operands); \\\n"
    "    if (takt_in_vector(v)) __asm__ volatile(\"\" vector_operands);\n"
    "#else\n"
    "#define takt_if_held(v, integer_operands, vector_operands)\n"
    "#endif\n"
    "#define takt_integer(v) (takt_pick(takt_in_integer, v, takt_pointer))\n"
    "#define takt_vector(v) takt_vector_operand(takt_pick(takt_in_vector, v, takt_real))\n"
    "#define takt_hide(v) takt_if_held(v, : \"+r\" takt_integer(v), : \"+\" takt_vector(v))\n"
    "#define takt_need(v) takt_if_held(v, : : \"r\" takt_integer(v), : : takt_vector(v))\n"
    "double takt_real;\n"
    "void *takt_pointer;\n";

static void append_source(GString *text, const struct source *source)
{
    g_autofree char *name = g_strescape(source->name, NULL);
    g_string_append_printf(text, "#line 1 \"%s\"\n%s\n", name, source->text);
}

static void append_statements(GString *text, const struct source *source)
{
    append_source(text, source);
    g_string_append(text, ";\n");
}

static void append_headers(GString *text, const struct arch *arch, const struct recipe *recipe,
                           const char *users_text)
{
    const struct arch_harness *target = arch->harness;
    g_string_append_printf(text,
                           "#ifndef %s\n#error the compiler does not make code for %s; choose "
                           "another --cc or --cpu\n#endif\n",
                           target->macro, arch->name);
    for (size_t i = 0; i < G_N_ELEMENTS(common_headers) && !recipe->omits_headers; i++)
        g_string_append_printf(text, "#include <%s>\n", common_headers[i]);
    /* This one takes longer to compile than all the rest. */
    if (target->vector_header &&
        g_regex_match_simple(target->vector_words, users_text, G_REGEX_RAW, 0))
        g_string_append_printf(text, "#include <%s>\n", target->vector_header);
}

/* A header cannot be included in a function, but its guard makes a second time harmless. */
static void append_hoisted_headers(GString *text, const char *statements)
{
    g_autoptr(GRegex) include =
        g_regex_new("^[ \t]*#[ \t]*include[ \t]*<.*>", G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(include, statements, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *line = g_match_info_fetch(match, 0);
        g_string_append_printf(text, "%s\n", line);
    }
}

static bool is_in_macros(const GPtrArray *sources, const char *name)
{
    g_autofree char *pattern =
        g_strdup_printf("#\\s*(define(.*\\\\\n)*.*\\b%s\\b|include\\s*\")", name);
    for (unsigned i = 0; i < sources->len; i++)
        if (g_regex_match_simple(pattern, ((struct source *)sources->pdata[i])->text, G_REGEX_RAW,
                                 0))
            return true;
    return false;
}

/* A variable that the code cannot name would only take a register from it. */
static bool may_be_used(const struct recipe *recipe, const char *name)
{
    if (recipe->is_call)
        return c_scan_mentions(recipe->code->text, name);
    return c_scan_mentions(recipe->code->text, name) || strchr(recipe->code->text, '#') ||
           is_in_macros(recipe->prelude, name) || is_in_macros(recipe->variables, name) ||
           is_in_macros(recipe->setups, name);
}

static void append_variables(GString *text, GString *hides, GString *needs,
                             const struct recipe *recipe)
{
    const GPtrArray *sources = recipe->variables;
    unsigned count = 0;
    for (unsigned i = 0; i < sources->len; i++) {
        const struct source *source = sources->pdata[i];
        append_statements(text, source);
        g_autoptr(GArray) variables = c_scan_variables(source->text);
        for (unsigned j = 0; j < variables->len; j++) {
            const struct c_variable *variable = &g_array_index(variables, struct c_variable, j);
            if (!variable->has_value)
                g_string_append_printf(text, "takt_start(%s, %u)\n", variable->name,
                                       SNIPPET_SCRATCH_BYTES / 2 +
                                           count++ % POINTER_PLACES * POINTER_SPACING);
            g_string_append_printf(text, "takt_expose(%s)\n", variable->name);
            if (!may_be_used(recipe, variable->name))
                continue;
            g_string_append_printf(hides, "takt_hide(%s)\n", variable->name);
            g_string_append_printf(needs, "takt_need(%s)\n", variable->name);
        }
    }
}

/* Only GCC 11 and later change a register, at no cost, in assembly that jumps. Left to choose it,
 * they may take one that each call has to save. */
static void append_counter(GString *text, const struct arch_harness *target)
{
    g_string_append_printf(text,
                           "#if defined __OPTIMIZE__ && __GNUC__ >= 11 && !defined __clang__\n"
                           "#define takt_counts_in_register\n"
                           "register unsigned long takt_count __asm__(\"%s\") = takt_iterations;\n"
                           "#else\n%s\n#endif\n",
                           target->counter, target->memory_start);
}

static void append_latch(GString *text, const struct arch_harness *target)
{
    g_autoptr(GString) padding = g_string_new(NULL);
    for (int i = 0; i < LATCH_LINES; i++)
        g_string_append(padding, "\\n");
    g_string_append_printf(
        text,
        "#ifdef takt_counts_in_register\n"
        "__asm__ volatile goto(\"takt_latch:\\n %s\\ntakt_done:%s\" : \"+r\"(takt_count) : :\n"
        "    \"cc\", \"memory\" : takt_top);\n"
        "#else\n"
        "__asm__ goto(\"takt_latch:\\n %s\\ntakt_done:%s\" : : %s :\n"
        "    \"cc\", \"memory\"%s : takt_top);\n"
        "#endif\n",
        target->register_loop, padding->str, target->memory_loop, padding->str,
        target->memory_operands, target->loop_clobbers);
}

static void append_entry(GString *text, const struct arch_harness *target,
                         const struct recipe *recipe, bool has_code)
{
    g_autoptr(GString) hides = g_string_new(NULL), needs = g_string_new(NULL);
    g_string_append(text, "__attribute__((visibility(\"default\")))\n"
                          "void " SNIPPET_ENTRY "(unsigned long takt_iterations) {\n");
    append_variables(text, hides, needs, recipe);
    for (unsigned i = 0; i < recipe->setups->len; i++)
        append_statements(text, recipe->setups->pdata[i]);
    append_counter(text, target);
    g_string_append_printf(text, "%s__asm__ volatile(\"\" : : : \"memory\");\ntakt_top:\n%s",
                           hides->str, hides->str);
    if (has_code) {
        /* Without optimisation, even a loop that runs once can leave a jump behind. */
        bool may_leave =
            strstr(recipe->code->text, "break") || strstr(recipe->code->text, "continue");
        g_string_append(text, may_leave ? "do {\n" : "{\n");
        append_statements(text, recipe->code);
        g_string_append(text, may_leave ? "} while (0);\n" : "}\n");
    }
    g_string_append(text, needs->str);
    append_latch(text, target);
    g_string_append(text, "}\n");
}

char *c_source(const struct arch *arch, const struct recipe *recipe, bool has_code)
{
    const struct arch_harness *target = arch->harness;
    g_autoptr(GString) entry = g_string_new(NULL);
    append_entry(entry, target, recipe, has_code);

    GString *text = g_string_new(NULL);
    append_headers(text, arch, recipe, entry->str);
    g_string_append_printf(text, "%s%schar takt_scratch[%d] __attribute__((aligned(4096)));\n",
                           target->definitions, macros, SNIPPET_SCRATCH_BYTES);
    g_string_append(text, "#define main " RENAMED_MAIN "\n");
    append_hoisted_headers(text, entry->str);
    for (unsigned i = 0; i < recipe->prelude->len; i++)
        append_source(text, recipe->prelude->pdata[i]);
    g_string_append(text, entry->str);
    return g_string_free(text, false);
}
