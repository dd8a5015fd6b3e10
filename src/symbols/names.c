#include "symbols/names.h"

#include "machine/llvm/demangler.h"

#include <glib.h>
#include <libiberty/demangle.h>
#include <string.h>

#define PLT_SUFFIX "@plt"

/* Return types are left out: they would hide the name in a narrow column. */
enum {
    WITH_PARAMETERS = DMGL_AUTO | DMGL_ANSI | DMGL_PARAMS | DMGL_RET_DROP,
    WITH_RETURN_TYPE = DMGL_AUTO | DMGL_ANSI | DMGL_PARAMS,
    WITHOUT_PARAMETERS = DMGL_AUTO | DMGL_ANSI,
};

static bool is_one_of(const char *text, size_t length, const char *const *words)
{
    for (; *words; words++)
        if (strlen(*words) == length && memcmp(text, *words, length) == 0)
            return true;
    return false;
}

/* The length of a symbol without what GCC and LLVM append to clones and parts. Dots alone do not
 * tell, since Go's and Rust's symbols are full of them. */
static size_t stem_length(const char *symbol)
{
    static const char *const numbered[] = {"isra",   "part",   "constprop",   "lto_priv", "clone",
                                           "__uniq", "__part", "specialized", NULL};
    static const char *const bare[] = {"cold", "localalias", "argprom", "argelim", "cfi", NULL};
    if (g_str_has_suffix(symbol, PLT_SUFFIX))
        return strlen(symbol) - strlen(PLT_SUFFIX);
    const char *promoted = strstr(symbol, ".llvm.");
    size_t length = promoted && promoted > symbol ? (size_t)(promoted - symbol) : strlen(symbol);
    bool had_number = false;
    for (const char *dot; (dot = memrchr(symbol, '.', length)) && dot > symbol;) {
        const char *word = dot + 1;
        size_t size = (size_t)(symbol + length - word);
        bool is_number = size > 0 && strspn(word, "0123456789") >= size;
        if (!is_number && !is_one_of(word, size, bare) &&
            !(had_number && is_one_of(word, size, numbered)))
            break;
        had_number = is_number;
        length = (size_t)(dot - symbol);
    }
    return length;
}

static bool is_mangled(const char *symbol)
{
    return symbol[0] == '_' && (symbol[1] == 'Z' || symbol[1] == 'R');
}

/* libiberty comes first, as its spelling is that of GDB, perf and users' scripts. It refuses C++
 * symbols of over 1024 bytes, and much of what Clang writes for C++20. */
static char *demangle_stem(const char *stem, int options)
{
    char *name = cplus_demangle(stem, options);
    if (name)
        return name;
    if (options == WITHOUT_PARAMETERS)
        return demangler_read(stem, DEMANGLE_NAME);
    return demangler_read(stem, options == WITH_PARAMETERS ? DEMANGLE_PARAMETERS : DEMANGLE_TYPE);
}

/* A stub is not the function that it calls, so "@plt" always stays. */
static char *demangle(const char *symbol, int options, bool keep_suffix)
{
    size_t length = stem_length(symbol);
    const char *suffix = keep_suffix || symbol[length] == '@' ? symbol + length : "";
    g_autofree char *stem = g_strndup(symbol, length);
    g_autofree char *demangled = is_mangled(stem) ? demangle_stem(stem, options) : NULL;
    return g_strconcat(demangled ? demangled : stem, suffix, NULL);
}

char *name_demangle(const char *symbol)
{
    return demangle(symbol, WITH_PARAMETERS, true);
}

char *name_match_key(const char *symbol)
{
    return demangle(symbol, WITH_PARAMETERS, false);
}

/* Drops template arguments and ABI tags, in place. Rust's "<T as Trait>::f" keeps its start. */
static void drop_arguments(char *name)
{
    char *out = name;
    int depth = 0;
    for (const char *in = name; *in; in++) {
        if (depth == 0 && g_str_has_prefix(in, "operator") && g_ascii_ispunct(in[8]) &&
            in[8] != '_') {
            memmove(out, in, strlen(in) + 1);
            return;
        }
        if ((*in == '<' && in > name) || (*in == '[' && (depth || g_str_has_prefix(in, "[abi:")))) {
            if (depth++ == 0 && out - name > 2 && out[-1] == ':' && out[-2] == ':')
                out -= 2; /* Rust writes f::<T> */
        } else if (depth == 0) {
            *out++ = *in;
        } else if ((*in == '>' && in[-1] != '-') || *in == ']') {
            depth--;
        }
    }
    *out = '\0';
}

char *name_brief(const char *symbol)
{
    char *name = demangle(symbol, WITHOUT_PARAMETERS, false);
    if (is_mangled(symbol))
        drop_arguments(name);
    return name;
}

static bool equal_but_for_spaces(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, " ");
        b += strspn(b, " ");
        if (*a != *b || !*a)
            return *a == *b;
    }
}

static bool is_identifier_character(char character)
{
    return g_ascii_isalnum(character) || character == '_';
}

/* Mangling spells out a function's own identifier, so most symbols need no demangling to be ruled
 * out. Operators and the members of std, which have abbreviations, are the exceptions. */
static bool could_mean(const char *name, const char *symbol)
{
    const char *end = name + strcspn(name, "(<[{.@");
    while (end > name && !is_identifier_character(end[-1]))
        end--;
    const char *start = end;
    while (start > name && is_identifier_character(start[-1]))
        start--;
    return memmem(symbol, strlen(symbol), start, (size_t)(end - start)) ||
           strstr(name, "operator") || memmem(name, (size_t)(end - name), "std", 3);
}

char **name_spellings(const char *symbol)
{
    size_t stem = stem_length(symbol);
    char *spellings[] = {g_strdup(symbol),
                         symbol[stem] == '.' ? g_strndup(symbol, stem) : g_strdup(symbol),
                         demangle(symbol, WITH_PARAMETERS, false),
                         name_demangle(symbol),
                         demangle(symbol, WITH_RETURN_TYPE, false),
                         demangle(symbol, WITHOUT_PARAMETERS, false),
                         name_brief(symbol),
                         NULL};
    return g_memdup2(spellings, sizeof spellings);
}

bool name_means(const char *name, const char *symbol)
{
    if (strcmp(name, symbol) == 0)
        return true;
    if (!could_mean(name, symbol))
        return false;
    g_auto(GStrv) spellings = name_spellings(symbol);
    for (char **spelling = spellings; *spelling; spelling++)
        if (equal_but_for_spaces(name, *spelling))
            return true;
    return false;
}

bool name_is_cold_part(const char *symbol)
{
    return strstr(symbol + stem_length(symbol), ".cold") != NULL;
}

bool name_selects(const char *name, const char *shown, const char *symbol)
{
    return strcmp(name, shown) == 0 || (symbol && name_means(name, symbol));
}
