#include "tools/snippet/c_scan.h"

#include "base/texts.h"

#include <string.h>

/* A word, a literal, or one other character. Its `size` is 0 at the end of the text. */
struct token {
    const char *start;
    size_t size;
};

static bool is_in_word(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '$' || (c & 0x80);
}

/* Directives count as space. */
static const char *skip_space(const char *at)
{
    for (;;) {
        if (g_ascii_isspace(*at)) {
            at++;
        } else if (at[0] == '#' || (at[0] == '/' && at[1] == '/')) {
            for (; *at && *at != '\n'; at++)
                at += at[0] == '\\' && at[1];
        } else if (at[0] == '/' && at[1] == '*') {
            const char *end = strstr(at + 2, "*/");
            at = end ? end + 2 : at + strlen(at);
        } else {
            return at;
        }
    }
}

static struct token token_at(const char *text)
{
    const char *start = skip_space(text), *end = start + (*start != '\0');
    if (*start == '"' || *start == '\'') {
        for (; *end && *end != *start && *end != '\n'; end++)
            end += end[0] == '\\' && end[1];
        end += *end == *start;
    } else if (is_in_word(*start)) {
        while (is_in_word(*end))
            end++;
    }
    return (struct token){start, (size_t)(end - start)};
}

static struct token after(struct token token)
{
    return token_at(token.start + token.size);
}

static bool is_one_of(struct token token, const char *characters)
{
    return token.size == 1 && strchr(characters, *token.start);
}

/* `words` has a space on each side of each. */
static bool is_among(struct token token, const char *words)
{
    g_autofree char *spaced = g_strdup_printf(" %.*s ", (int)token.size, token.start);
    return strstr(words, spaced);
}

static bool is_name(struct token token)
{
    static const char keywords[] =
        " char short int long float double void signed unsigned _Bool bool __int128 _Complex const "
        "volatile restrict __restrict __restrict__ static extern register typedef inline struct "
        "union enum if for while switch return sizeof _Atomic _Alignas alignas typeof __typeof__ "
        "__attribute__ asm __asm__ ";
    return token.size && is_in_word(*token.start) && !g_ascii_isdigit(*token.start) &&
           !is_among(token, keywords);
}

/* The bracket that closes this one, or the end. */
static struct token closing(struct token token)
{
    for (int depth = 0; token.size; token = after(token)) {
        depth += is_one_of(token, "([{") - is_one_of(token, ")]}");
        if (depth <= 0)
            break;
    }
    return token;
}

/* Reads up to a comma, a semicolon or a parenthesis that it did not open, and returns that. */
static struct token read_declarator(struct token token, struct token *name, bool *has_value)
{
    int groups = 0;
    *name = (struct token){0};
    *has_value = false;
    for (; token.size && !is_one_of(token, groups ? ",;" : ",;)"); token = after(token)) {
        *has_value |= is_one_of(token, "=");
        if (is_one_of(token, "(") && is_one_of(after(token), "*"))
            groups++;
        else if (is_one_of(token, ")"))
            groups--;
        else if (is_one_of(token, "([{"))
            token = closing(token);
        else if (is_among(token, " struct union enum ") && is_name(after(token)))
            token = after(token);
        else if (is_name(token) && !*has_value)
            *name = token;
    }
    return token;
}

static void variable_clear(void *variable)
{
    g_free(((struct c_variable *)variable)->name);
}

GArray *c_scan_variables(const char *text)
{
    GArray *variables = g_array_new(false, false, sizeof(struct c_variable));
    g_array_set_clear_func(variables, variable_clear);
    struct token token = token_at(text), first = token;
    while (token.size) {
        struct token name;
        bool has_value;
        struct token end = read_declarator(token, &name, &has_value);
        if (name.size && !is_among(first, " typedef ")) {
            struct c_variable variable = {g_strndup(name.start, name.size),
                                          has_value || is_among(first, " static extern ")};
            g_array_append_val(variables, variable);
        }
        token = after(end);
        if (is_one_of(end, ";"))
            first = token;
    }
    return variables;
}

static GPtrArray *read_parameters(struct token end)
{
    GPtrArray *parameters = g_ptr_array_new_with_free_func(g_free);
    do {
        struct token first = after(end), name;
        bool has_value;
        end = read_declarator(first, &name, &has_value);
        if (!name.size)
            continue;
        bool is_array = is_one_of(after(name), "[");
        const char *rest = after(is_array ? closing(after(name)) : name).start;
        /* A parameter's own `const` must not make a constant of its argument. */
        g_autofree char *type = g_strndup(first.start, (size_t)(name.start - first.start));
        char *star = strrchr(type, '*'), *constant = strstr(star ? star : type, "const ");
        if (constant && !is_array)
            memset(constant, ' ', strlen("const"));
        texts_add(parameters, is_array ? "%s(*%.*s)%.*s" : "%s%.*s %.*s", type, (int)name.size,
                  name.start, (int)MAX(end.start - rest, 0), rest);
    } while (is_one_of(end, ","));
    return parameters;
}

static void function_clear(void *function)
{
    g_free(((struct c_function *)function)->name);
    g_ptr_array_unref(((struct c_function *)function)->parameters);
}

GArray *c_scan_functions(const char *text)
{
    GArray *functions = g_array_new(false, false, sizeof(struct c_function));
    g_array_set_clear_func(functions, function_clear);
    bool is_static = false;
    for (struct token token = token_at(text); token.size; token = after(token)) {
        struct token next = after(token);
        if (is_name(token) && is_one_of(next, "(") && is_one_of(after(closing(next)), "{")) {
            struct c_function function = {g_strndup(token.start, token.size), is_static,
                                          read_parameters(next)};
            g_array_append_val(functions, function);
        }
        is_static = is_among(token, " static ") || (is_static && !is_one_of(token, ";{"));
        if (is_one_of(token, "([{"))
            token = closing(token);
    }
    return functions;
}

bool c_scan_mentions(const char *text, const char *name)
{
    for (struct token token = token_at(text); token.size; token = after(token))
        if (token.size == strlen(name) && memcmp(token.start, name, token.size) == 0)
            return true;
    return false;
}

bool c_scan_has_code(const char *text)
{
    struct token token = token_at(text);
    while (is_one_of(token, ";"))
        token = after(token);
    return token.size;
}
