#include "tools/snippet/code.h"
#include "tools/snippet/inputs.h"

#include <string.h>

#define COLUMN_ENDS ",;\t|"
#define PADDING " \"'"

/* Bytes may stand apart or in runs, each with 0x or \x before it. */
static bool parse(const char *text, GByteArray *bytes, struct error *error)
{
    static const char gaps[] = " \t\r\n,";
    for (const char *at = text; *(at += strspn(at, gaps));) {
        if ((at[0] == '0' || at[0] == '\\') && g_ascii_tolower(at[1]) == 'x' &&
            g_ascii_isxdigit(at[2]))
            at += 2;
        size_t digits = strspn(at, "0123456789abcdefABCDEF");
        if (!digits || (at[digits] && at[digits] != '\\' && !strchr(gaps, at[digits])))
            return error_set(error, "character %td is not a hexadecimal digit",
                             at + digits - text + 1);
        if (digits % 2)
            return error_set(error, "there is an odd number of hexadecimal digits");
        for (; digits; digits -= 2, at += 2) {
            uint8_t byte = g_ascii_xdigit_value(at[0]) * 16 + g_ascii_xdigit_value(at[1]);
            g_byte_array_append(bytes, &byte, 1);
        }
    }
    return true;
}

char *snippet_hex(const GByteArray *bytes)
{
    GString *text = g_string_sized_new(2 * bytes->len);
    for (unsigned i = 0; i < bytes->len; i++)
        g_string_append_printf(text, "%02x", bytes->data[i]);
    return g_string_free(text, false);
}

static struct snippet *add_block(struct snippet_set *set, const char *text)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    struct error error;
    bool is_hex = parse(text, bytes, &error);
    g_autofree char *name = is_hex ? snippet_hex(bytes) : g_strdup(text);
    struct snippet *snippet = snippet_context_add(set, name, LANGUAGE_BYTES);
    if (!is_hex)
        snippet_fail(snippet, &error);
    else if (code_take(set, snippet,
                       arch_guess_mode_of_bytes(set->cpu->arch, bytes->data, bytes->len),
                       bytes->data, bytes->len))
        code_judge_branches(set, snippet, false);
    return snippet;
}

void add_hex(struct snippet_set *set, const char *text)
{
    add_block(set, text);
}

static char *first_column(const char *line)
{
    g_autofree char *cell = g_strndup(line, strcspn(line, COLUMN_ENDS "#"));
    return g_strdup(g_strstrip(g_strdelimit(cell, PADDING, ' ')));
}

static bool is_blank(const char *line)
{
    return !line[strspn(line, COLUMN_ENDS PADDING)] || line[strspn(line, " \t")] == '#';
}

static bool matches(const char *pattern, const char *line)
{
    return g_regex_match_simple(pattern, line, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static bool holds_block(const char *line)
{
    g_autofree char *cell = first_column(line);
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    struct error ignored;
    return *cell && parse(cell, bytes, &ignored);
}

/* A title row is told from a bad block by its first words, or by a word over a column of numbers.
 * It ends whatever stands above it. */
static unsigned count_title_lines(char *const *lines)
{
    static const char title[] = "^\\W*(\\w+[ _])?(hex|block|code|bytes|sep=)";
    static const char second_is_word[] = "^[^,;\t|]*[,;\t|]\\W*[a-z]";
    unsigned count = 0;
    while (lines[count] && !holds_block(lines[count]))
        count++;
    bool has_words_below = lines[count] && matches(second_is_word, lines[count]);
    for (; count; count--) {
        const char *line = lines[count - 1];
        if (!is_blank(line) &&
            (matches(title, line) || (!has_words_below && matches(second_is_word, line))))
            break;
    }
    return count;
}

void add_hex_file(struct snippet_set *set, struct source *file)
{
    struct error error;
    unsigned before = set->snippets->len;
    g_auto(GStrv) lines = g_strsplit_set(file->text, "\n", -1);
    for (unsigned i = count_title_lines(lines); lines[i]; i++) {
        if (is_blank(lines[i]))
            continue;
        g_autofree char *cell = first_column(lines[i]);
        struct snippet *snippet = add_block(set, cell);
        if (!*cell) {
            error_set(&error, "the first column is empty");
            snippet_fail(snippet, &error);
        }
        if (snippet->failure) {
            struct error *cause = &snippet->failure->error;
            error_set(cause, "%s:%u: %s", file->name, i + 1, cause->message);
            if (matches("^\\w+ +[0-9.]+$", cell))
                error_advise(cause, "a space does not end the first column: use a comma or a tab");
        }
    }
    if (set->snippets->len == before) {
        error_set(&error, "%s holds no blocks", file->name);
        error_advise(&error, "each line's first column should be machine code, as in 480fafc0");
        snippet_context_fail_file(set, file->name, &error);
    }
}
